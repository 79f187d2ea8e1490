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
from mdmem.recall.packing import Candidate, offered_for
from mdmem.recall.shell import Action
from mdmem.recall.steps import about_steps_taken
from mdmem.search.document import HAS_TRIGGERS, is_one_liner
from mdmem.search.words import terms
from mdmem.state.store_state import StoreState
from mdmem.text.markdown import FENCED
from mdmem.text.sentences import sentence_ends, states_duty

IN_FULL, AS_POINTER = 2.0, 0.8  # evidence
SUBJECT_WORTH = 2.0  # the title, or a short text, has the command
FLAG_WORTH, ARGUMENT_WORTH = 0.2, 0.4  # each further word of the quotation that the command has
RULE_WORTH = 0.4  # its sentence says to do something, or not to

_MOST_ACTIONS, _MOST_WORDS = 8, 20
_MOST_READ = 200  # memories for each action
_LONGEST_NOTE = 50_000

_ADVICE = re.compile(r"\b(?:not|instead|only|use)\b|别|先")
_CODE = re.compile(FENCED + r"|`(?P<inline>[^`]{1,300})`")
# Around a quotation, these say no more than to run it: "Always run `make lint` before committing".
_TO_RUN = re.compile(r"(?is)(?!.*(?:never|not |n't|avoid|before))(?:.*\b(?:runs?|use)|-)\W*$")
_NO_CONDITION = re.compile(r"[.\n]|$| (?:before|from|for|to|-) ")


class _Quotation(NamedTuple):
    action: Action
    sentence: str  # the words that introduce it
    is_prescribed: bool = False


class _Match(NamedTuple):
    evidence: float
    words: str
    memory: Memory
    is_whole: bool  # the command has every flag and argument that the memory quotes
    is_prescribed: bool  # the memory says to run just this

    @property
    def is_clear(self) -> bool:
        return self.is_whole and self.evidence >= IN_FULL


def about_command(state: StoreState, command: str) -> list[Candidate]:
    """The best first."""
    actions = list(dict.fromkeys(shell.actions(command)))
    return [*triggered_by(state, actions), *about_actions(state, actions)]


def triggered_by(state: StoreState, actions: list[Action]) -> list[Candidate]:
    return [
        offered_for(memory, trigger, f"command: {trigger}")._replace(is_asked_for=True)
        for memory in state.indexes.having(HAS_TRIGGERS)
        for trigger in memory.triggers
        if not memory.is_done_todo and _is_triggered(trigger, actions)
    ]


def about_actions(
    state: StoreState, actions: list[Action], *, holds: bool = False
) -> list[Candidate]:
    """The memories that quote one of them, and the rules that name one in words."""
    matches: list[_Match] = []
    # In a long chain, the commands that do something go first.
    ordered = sorted((each for each in actions if each.name[0] != "cd"), key=lambda a: a.only_looks)
    for action in ordered[:_MOST_ACTIONS]:
        found = [match for match in _matches(state, action) if match.evidence >= AS_POINTER]
        if holds and action.only_checks:  # it can be run again, so it must be warned of
            found = [m for m in found if _is_worded_as_rule(m.memory.title) and not m.is_prescribed]
        found.sort(key=lambda match: -match.evidence)
        matches += [match for match in found if match.is_clear] or found[:3]
    quoting = [
        offered_for(each.memory, each.words, f"command: {each.words}", is_pointer=not each.is_clear)
        for each in sorted(matches, key=lambda match: -match.evidence)
    ]
    return [*quoting, *about_steps_taken(state, actions)]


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


def _matches(state: StoreState, action: Action) -> Iterator[_Match]:
    """The index narrows the store to the memories with a word of the action's name."""
    indexes = state.indexes
    name = [term for word in action.name[:2] for term in terms(word)[:1]]
    if name and indexes.frequency(name[0]) > _MOST_READ // 4:
        name.sort(key=indexes.frequency)
    nearest = indexes.having(name[0])[:_MOST_READ] if name else []
    quoting = [(memory, _quotations(memory, action)) for memory in nearest if memory.is_claim]
    spread = sum(any(each.action.name[1:] for each in found) for _, found in quoting)
    rarity = max(map(indexes.distinctness, terms(" ".join(action.name[1:2]))), default=0)
    worth = math.sqrt(rarity / max(spread, 1))
    for memory, quotations in quoting:
        weighed = (_weigh(action, memory, each, worth) for each in quotations)
        evidence, words = max(weighed, default=(0, ""))
        is_whole = any(action.has_all_of(each.action) for each in quotations)
        # A title may have the command without marking it as code.
        title, plain = memory.title.replace(" run ", " "), " ".join(action.name[:2])
        if action.name[1:] and "`" not in title and _has_word(title, plain):
            evidence, words, is_whole = evidence + SUBJECT_WORTH, max(words, plain, key=len), True
        if evidence and state.is_live(memory):
            is_prescribed = bool(quotations) and all(each.is_prescribed for each in quotations)
            yield _Match(evidence, words, memory, is_whole, is_prescribed)


def _quotations(memory: Memory, action: Action) -> list[_Quotation]:
    """Each command in the memory's code that names the action."""
    title, program = memory.stated_title, action.name[0]
    found = [each._replace(sentence=title) for each in _commands_in(title, program)]
    if not action.only_looks or len(memory.text) <= block.LONGEST_TEXT:
        found += _commands_in(memory.text, program)
    return [
        each
        for each in found
        if action.is_named(each.action.name)
        or (action.name[1:] and each.action.is_named(action.name))
    ]


def _weigh(
    action: Action, memory: Memory, quotation: _Quotation, subcommand_worth: float
) -> tuple[float, str]:
    """The quotation's evidence, and the words that it shares."""
    quoted, sentence, _ = quotation
    shared = [word for word in quoted.arguments if word in action.arguments]
    words = " ".join([*quoted.name[: len(action.name)], *shared])
    is_rule = _is_worded_as_rule(sentence)
    is_bare = len(quoted.name) == 1 and not shared
    is_subject = len(memory.text) <= block.LONGEST_TEXT or sentence == memory.stated_title
    # `pnpm` alone is not about `pnpm test`, unless it is in a rule or has no subcommands.
    is_whole = action.has_all_of(quoted) and (not is_bare or is_rule or len(action.name) == 1)
    if is_subject and is_whole:
        return SUBJECT_WORTH + FLAG_WORTH * len(shared), words
    if action.only_looks or is_bare:
        return 0, words
    further = [*quoted.name[2 : len(action.name)], *shared]
    evidence = sum(FLAG_WORTH if word[:1] == "-" else ARGUMENT_WORTH for word in further[:4])
    evidence += subcommand_worth if quoted.name[1:] else 0
    return evidence + (RULE_WORTH if is_rule else 0), words


def _is_worded_as_rule(sentence: str) -> bool:
    return states_duty(sentence) or bool(_ADVICE.search(sentence.lower()))


def _has_word(text: str, word: str) -> bool:
    return bool(word in text and re.search(rf"(?a)(?<![\w-]){re.escape(word)}(?![\w-]|:\w)", text))


@lru_cache(maxsize=1024)
def _commands_in(text: str, program: str) -> list[_Quotation]:
    found = []
    for code in _CODE.finditer(text, 0, _LONGEST_NOTE) if program in text.lower() else ():
        if program in code[0].lower():
            # A command that opens a sentence or a block is introduced by the sentence before it.
            before = text[max(code.start() - 80, 0) : code.start()].rstrip().removesuffix("。")
            sentence = before[max(sentence_ends(before), default=0) :].lstrip()
            sentence = re.split(r"; |；|\n(?=.)", sentence)[-1]  # its last clause
            is_prescribed = text.startswith(" instead", code.end()) or bool(
                _TO_RUN.match(sentence) and _NO_CONDITION.match(text, code.end())
            )
            fenced = (code["code"] or "").replace("\\\n", " ").split("\n")
            for line in fenced if code["fence"] else [code["inline"]]:
                if program in line.lower():
                    actions = shell.actions(" ".join(line.split()))
                    found += [_Quotation(each, sentence, is_prescribed) for each in actions]
    return [each for each in found if each.action.name[0] == program]
