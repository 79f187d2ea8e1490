"""Words that cannot both be true of one thing: antonyms, and rival tools for one job."""

from mdmem.similarity.vocabulary import terms_of

_ANTONYMS = """
enable disable; on disable; in out; safe unsafe; true false; need optional; allow deny; can deny;
accept deny; allow block; include exclude; before after; first last; maximum minimum; above below;
show hide; add delete; keep delete; public private; automatic manual; sync async; success fail;
pass fail; open closed; ascending descending; increase decrease; internal external; upper lower;
uppercase lowercase; high low; fast slow; long short; large small; more less; early late;
newest oldest; left right; up down; inside outside; eager lazy; strict loose; light dark;
plural singular; absolute relative; implicit explicit; stateful stateless; inclusive exclusive;
parallel sequential; parallel serial; encrypted plaintext; like hate; same different;
shared separate; static dynamic; soft hard; public internal; optimistic pessimistic; 上 下; 高 低;
大 小; 多 少; 长 短; 快 慢; 左 右; 开 关; 内 外; 早 晚; 串 并; 软 硬
"""
_RIVALS = """
tabs spaces; npm pnpm yarn bun; pip poetry uv pipenv conda pdm; maven gradle bazel;
jest vitest mocha jasmine; pytest unittest nose; playwright cypress selenium puppeteer;
webpack vite rollup esbuild parcel rspack; eslint biome oxlint; prettier biome; black ruff yapf;
flake8 pylint ruff; mypy pyright; react vue angular svelte; redux zustand mobx jotai;
django flask fastapi; express fastify koa hono; postgres mysql mariadb sqlite mongodb mssql;
redis memcached; kafka rabbitmq sqs nats; prisma drizzle typeorm sequelize; aws gcp azure;
terraform pulumi cloudformation; nginx caddy apache traefik; graphql grpc rest; main master trunk;
rebase squash; camelcase snakecase pascalcase kebabcase; json yaml toml xml; jira linear trello
"""
_NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "ir", "de", "no")


def _pairs(groups: str) -> frozenset[tuple[str, str]]:
    sets = map(terms_of, groups.split(";"))
    return frozenset((a, b) for group in sets for a in group for b in group if a != b)


_ANTONYM_PAIRS = _pairs(_ANTONYMS)
_RIVAL_PAIRS = _pairs(_RIVALS)
# A term for each job, which rivals have in common though their names have nothing.
JOBS = {
    term: f"job {number}"
    for number, group in enumerate(_RIVALS.split(";"))
    for term in terms_of(group)
}


def rivals_of(term: str) -> list[str]:
    return sorted(other for one, other in _RIVAL_PAIRS if one == term) if term in JOBS else []


def are_antonyms(a: str, b: str) -> bool:
    """Whether two terms are opposites, by the list or by a prefix as in safe and unsafe."""
    if (a, b) in _ANTONYM_PAIRS:
        return True
    short, long = (a, b) if len(a) < len(b) else (b, a)
    return len(short) > 3 and long.endswith(short) and long[: -len(short)] in _NEGATING_PREFIXES


def are_rivals(a: str, b: str) -> bool:
    """Whether two terms are tools for one job, or two flags that are easily confused: -v, -V."""
    if a.startswith("-") and a != b:
        return a.lower().replace("--no-", "--") == b.lower().replace("--no-", "--")
    return (a, b) in _RIVAL_PAIRS
