"""Retrieval sets in BEIR layout, as stores on disk, and the rankers that mdmem is compared with."""

import json
import math
import re
import sqlite3
import zlib
from collections import defaultdict
from itertools import pairwise

from mdmem.text.stop_words import STOP_WORDS

CJK = "\u3400-\u9fff"


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class RetrievalSet:
    """A query with a `group` searches only that group's documents."""

    def __init__(self, folder):
        self.folder = folder
        self.name = folder.name
        self.groups = defaultdict(list)
        for document in read_lines(folder / "corpus.jsonl"):
            self.groups[document.get("group", "")].append(document)
        self.judgements = defaultdict(dict)
        for line in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
            query, document, gain = line.split("\t")
            self.judgements[query][document] = int(gain)

    def queries(self, file="queries.jsonl"):
        path = self.folder / file
        return read_lines(path) if path.exists() else []

    def judged(self, file="queries.jsonl"):
        return [query for query in self.queries(file) if query["_id"] in self.judgements]

    def ndcg(self, query, found):
        gains = self.judgements[query["_id"]]
        ideal = sorted(gains.values(), reverse=True)
        return _dcg([gains.get(id, 0) for id in found]) / _dcg(ideal)


def is_for_tuning(query):
    return zlib.crc32(query["_id"].encode()) % 2 == 0


def _dcg(gains):
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10]))


def write_store(folder, documents, *, dated=False):
    """Memory number n is document number n."""
    folder.mkdir(parents=True)
    for number, document in enumerate(documents):
        header = f"tags: {json.dumps(document.get('tags', []), ensure_ascii=False)}\n"
        if dated:
            header += f"layer: short\ncreated: {document['created']}\n"
        content = f"---\n{header}---\n\n{document['text']}\n"
        (folder / f"{number}.md").write_text(content, encoding="utf-8")


def _plain(document):
    return " ".join([document["text"], *document.get("tags", [])])


class Bm25s:
    """Its defaults, with Snowball stems, its stop list, and CJK characters and pairs."""

    def __init__(self, documents):
        import bm25s
        import Stemmer

        self._stemmer = Stemmer.Stemmer("english")
        self._stop_words = set(bm25s.stopwords.STOPWORDS_EN)
        self._index = bm25s.BM25()
        self._index.index([self._terms(_plain(each)) for each in documents], show_progress=False)

    def _terms(self, text):
        words = re.findall(r"\w\w+", re.sub(f"[{CJK}]", " ", text.lower()))
        terms = self._stemmer.stemWords([word for word in words if word not in self._stop_words])
        return terms + _characters_and_pairs(text)

    def search(self, text):
        scores = self._index.get_scores(self._terms(text) or [""])
        return [int(number) for number in (-scores).argsort(kind="stable")[:10] if scores[number]]


class Fts5:
    """An OR query without stop words, with Porter stems. It cannot split CJK, so we do."""

    def __init__(self, documents):
        self._database = sqlite3.connect(":memory:")
        self._database.execute("create virtual table notes using fts5(text, tokenize='porter')")
        rows = enumerate(_spaced(_plain(document)) for document in documents)
        self._database.executemany("insert into notes(rowid, text) values (?, ?)", rows)

    def search(self, text):
        match = " OR ".join(f'"{word}"' for word in content_words(text)) or '""'
        sql = "select rowid from notes where notes match ? order by rank limit 10"
        return [row[0] for row in self._database.execute(sql, [match])]


def content_words(text):
    words = re.findall(r"[^\W_]+", re.sub(r"['’]\w+", "", _spaced(text).lower()))
    return [word for word in words if word not in STOP_WORDS]


def _spaced(text):
    return " ".join([re.sub(f"[{CJK}]", " ", text), *_characters_and_pairs(text)])


def _characters_and_pairs(text):
    runs = re.findall(f"[{CJK}]+", text)
    return [unit for run in runs for unit in [*run, *map("".join, pairwise(run))]]
