"""The memories that quote a shell command, or list it under `triggers`.

Notes quote commands all the time, mostly to say what was run. So a quotation counts by how much
of the command it has, how few other memories have it, and whether the memory is about it.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mdmem.files.memory import Memory
from mdmem.recall import block, shell
from mdmem.recall.command_words import rules_naming
from mdmem.recall.packing import Candidate
from mdmem.recall.shell import Action
from mdmem.search.document import HAS_TRIGGERS, is_one_liner
from mdmem.search.words import terms
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import FENCED
from mdmem.text.sentences import sentence_ends

IN_FULL, AS_POINTER = 2.0, 0.8  # evidence
SUBJECT_WORTH = 2.0  # the title, or a short text, has the command
FLAG_WORTH, ARGUMENT_WORTH = 0.2, 0.4  # each further word of the quotation that the command has
BARE_WORTH = 0.5  # the program alone, if it is no script such as seed-db.sh
RULE_WORTH = 0.4  # its sentence says to do something, or not to
TITLE_WORTH = 0.7  # each rare word of the command that the title has
TRAILING_SHARE = 0.6  # of the best evidence

_MOST_ACTIONS, _MOST_WORDS = 8, 20
_MOST_READ = 200  # memories for each action
_RARE = 15  # memories that have a word
_LONGEST_NOTE = 50_000

_RULE = re.compile(
    r"\b(?:never|always|don't|not|must|instead|avoid|only|before|use|jamais|toujours)\b"
    r"|不要|不能|不可|别|禁止|必须|必須|务必|一律|先"
)
_CODE = re.compile(FENCED + r"|`(?P<inline>[^`]{1,300})`")
_COMPOUND = re.compile(r"[.@]?\w+(?:[./-]\w+)+", re.ASCII)  # plugin.json, tests/original


class _Match(NamedTuple):
    evidence: float
    words: str
    memory: Memory
    is_whole: bool = True  # the command has every flag and argument that the memory quotes

    @property
    def is_clear(self) -> bool:
        return self.is_whole and self.evidence >= IN_FULL


def about_command(state: StoreState, command: str) -> list[Candidate]:
    """The best first."""
    actions = list(dict.fromkeys(shell.actions(command)))
    return [*triggered_by(state, actions), *about_actions(state, actions)]


def triggered_by(state: StoreState, actions: list[Action]) -> list[Candidate]:
    return [
        _candidate(memory, trigger)._replace(is_asked_for=True)
        for memory in state.indexes.having(HAS_TRIGGERS)
        for trigger in memory.triggers
        if not memory.is_done_todo and _is_triggered(trigger, actions)
    ]


def about_actions(state: StoreState, actions: list[Action]) -> list[Candidate]:
    """The memories that quote one of them, and the standing rules that name one in words."""
    matches = [_Match(IN_FULL, words, rule) for rule, words in rules_naming(state, actions)]
    # In a long chain, the commands that do something go first.
    ordered = sorted((each for each in actions if each.name[0] != "cd"), key=lambda a: a.only_looks)
    for action in ordered[:_MOST_ACTIONS]:
        found = sorted(_Matcher(state, action).matches(), key=lambda match: -match.evidence)
        least = max(AS_POINTER, TRAILING_SHARE * found[0].evidence) if found else 0
        clear = [match for match in found if match.is_clear and match.evidence >= least]
        matches += clear or [match for match in found[:3] if match.evidence >= least]
    return [
        _candidate(match.memory, match.words)._replace(is_pointer=not match.is_clear)
        for match in sorted(matches, key=lambda match: -match.evidence)
    ]


def _candidate(memory: Memory, words: str) -> Candidate:
    points = dict.fromkeys(terms(words), 1.0)
    return Candidate(memory, points, reason=f"command: {words}", counts_toward_limit=True)


def described_by_command(state: StoreState, command: str) -> list[Candidate]:
    """A pointer to the note that would clearly be needed if the command's words were a prompt."""
    # Git's words, such as checkout, main and origin, say nothing about the work.
    acting = (a for a in shell.actions(command) if not a.only_looks and a.name[0] != "git")
    words = dict.fromkeys(word for each in acting for word in each.words if " " not in word)
    if not words:
        return []
    from mdmem.recall.prompt_recall import relevant_to

    best = relevant_to(state, " ".join(list(words)[:_MOST_WORDS]))[0][:1]
    return [
        each._replace(is_pointer=True, reason=f"command: {each.reason}", counts_toward_limit=True)
        for each in best
        if not each.is_pointer and each.memory.is_claim and not is_one_liner(each.memory)
    ]


def _is_triggered(trigger: str, actions: list[Action]) -> bool:
    """A trigger is a command, or some words of one, such as `--no-verify` or `db:migrate`."""
    part = tuple(trigger.split())
    for action in actions:
        words = action.words
        stretches = (words[at : at + len(part)] for at in range(len(words)))
        if part and part in stretches and not action.only_looks:
            return True
    wanted = [next(shell.forms(words)) for words in shell.simple_commands(trigger)]
    return bool(wanted) and all(any(own.has_all_of(each) for own in actions) for each in wanted)


class _Matcher:
    """Finds and weighs the memories that quote one action."""

    def __init__(self, state: StoreState, action: Action) -> None:
        self._state = state
        self._indexes = state.indexes
        self._action = action
        self._line = " ".join(action.words)
        self._has_compound = bool(_COMPOUND.search(self._line))
        self._only_looks = action.only_looks
        # A commit message or a query is no part of what is run.
        self._terms = set(terms(" ".join(word for word in action.words if " " not in word)))

    def matches(self) -> Iterator[_Match]:
        quoting = [(m, self._quotations(m)) for m in self._nearest() if m.is_claim]
        spread = sum(any(len(each.name) > 1 for each, _ in found) for _, found in quoting)
        for memory, quotations in quoting:
            weighed = [self._weigh(memory, *quotation, spread) for quotation in quotations]
            evidence, words = max(weighed, default=(0, ""))
            title_evidence, title_words = self._named_in_title(memory)
            if (quotations or title_evidence) and self._state.is_live(memory):
                evidence += title_evidence + self._title_overlap(memory)
                is_whole = title_evidence >= SUBJECT_WORTH or any(
                    self._action.has_all_of(quoted) for quoted, _ in quotations
                )
                yield _Match(evidence, max(words, title_words, key=len), memory, is_whole)

    def _nearest(self) -> list[Memory]:
        """The index narrows the store to the memories with its name, or a rare word of it."""
        frequency = self._indexes.frequency
        name = [term for word in self._action.name[:2] for term in terms(word)[:1]]
        if name and frequency(name[0]) > _MOST_READ // 4:
            name.sort(key=frequency)
        rare = sorted((count, t) for t in self._terms if 0 < (count := frequency(t)) <= _RARE)
        wanted = [*name[:1], *(() if self._only_looks else (term for _, term in rare[:5]))]
        found = (m for term in wanted for m in self._indexes.having(term)[:_MOST_READ])
        return list({memory.address: memory for memory in found}.values())

    def _quotations(self, memory: Memory) -> list[tuple[Action, str]]:
        """Each command in the memory's code that names the action, with the words around it."""
        action, title = self._action, memory.stated_title
        found = [(quoted, title) for quoted, _ in _commands_in(title, action.name[0])]
        if not self._only_looks or len(memory.text) <= block.LONGEST_TEXT:
            found += _commands_in(memory.text, action.name[0])
        return [
            (quoted, sentence)
            for quoted, sentence in found
            if action.is_named(quoted.name) or (action.name[1:] and quoted.is_named(action.name))
        ]

    def _weigh(
        self, memory: Memory, quoted: Action, sentence: str, spread: int
    ) -> tuple[float, str]:
        """A quotation's evidence, and the words that it shares. `spread` memories have one."""
        action = self._action
        shared = [word for word in quoted.arguments if word in action.arguments]
        words = " ".join([*quoted.name[: len(action.name)], *shared])
        is_rule = is_worded_as_rule(sentence)
        is_bare = len(quoted.name) == 1 and not shared
        is_subject = len(memory.text) <= block.LONGEST_TEXT or sentence == memory.stated_title
        # `pnpm` alone is not about `pnpm test`, unless it is in a rule or has no subcommands.
        is_whole = action.has_all_of(quoted) and (not is_bare or is_rule or len(action.name) == 1)
        if is_subject and is_whole:
            return SUBJECT_WORTH + FLAG_WORTH * len(shared), words
        if self._only_looks:
            return 0, words
        if is_bare:  # only a program that few memories know says something by itself
            is_script = _COMPOUND.fullmatch(action.name[0])
            return self._rarity(action.name[0]) ** 2 * (1 if is_script else BARE_WORTH), words
        further = [*quoted.name[2 : len(action.name)], *shared]
        evidence = sum(FLAG_WORTH if word[:1] == "-" else ARGUMENT_WORTH for word in further[:4])
        evidence += math.sqrt(self._rarity(quoted.name[1]) / spread) if quoted.name[1:] else 0
        return evidence + (RULE_WORTH if is_rule else 0), words

    def _named_in_title(self, memory: Memory) -> tuple[float, str]:
        """A title may have the command, or what it acts on, without marking it as code."""
        title, name = memory.title.replace(" run ", " "), self._action.name
        if len(name) > 1 and "`" not in title and _has_word(title, " ".join(name[:2])):
            return SUBJECT_WORTH, " ".join(name[:2])
        if self._only_looks:
            return 0, ""
        # A plain word counts only if the text shows it to be code, and not the English word.
        verb = name[:2][-1]
        words = [verb] if _has_word(title.lower(), verb) and f"`{verb}" in memory.text else []
        if self._has_compound:
            words += [word for word in _COMPOUND.findall(title) if _has_word(self._line, word)]
        return max(((self._rarity(word), word) for word in words), default=(0, ""))

    def _title_overlap(self, memory: Memory) -> float:
        shared = () if self._only_looks else self._terms.intersection(terms(memory.title))
        return TITLE_WORTH * min(sum(self._indexes.distinctness(t) for t in sorted(shared)), 1.4)

    def _rarity(self, word: str) -> float:
        return max((self._indexes.distinctness(term) for term in terms(word)), default=0)


def is_worded_as_rule(sentence: str) -> bool:
    return bool(_RULE.search(sentence.lower()))


def _has_word(text: str, word: str) -> bool:
    return bool(word in text and re.search(rf"(?a)(?<![\w-]){re.escape(word)}(?![\w-]|:\w)", text))


@lru_cache(maxsize=1024)
def _commands_in(text: str, program: str) -> list[tuple[Action, str]]:
    found = []
    for code in _CODE.finditer(text, 0, _LONGEST_NOTE) if program in text.lower() else ():
        if program in code[0].lower():
            # A command that opens a sentence or a block is introduced by the sentence before it.
            before = text[max(code.start() - 80, 0) : code.start()].rstrip().removesuffix("。")
            sentence = before[max(sentence_ends(before), default=0) :].lstrip()
            sentence = re.split(r"; |；|\n(?=.)", sentence)[-1]  # its last clause
            fenced = (code["code"] or "").replace("\\\n", " ").split("\n")
            for line in fenced if code["fence"] else [code["inline"]]:
                if program in line.lower():
                    found += [
                        (action, sentence) for action in shell.actions(" ".join(line.split()))
                    ]
    return [(action, sentence) for action, sentence in found if action.name[0] == program]
