"""The English and Chinese words that decide whether two statements agree."""

from mdmem.search.words import stem
from mdmem.text.scripts import has_chinese

# The first word of each group stands for the rest. An underscore is a space.
_SYNONYMS = """
not no never none nothing nobody neither nor cannot without avoid forbid forbidden prohibit ban
non lack skip omit switched_from moved_from migrated_from away_from disallow deprecated dont
doesnt cant isnt no_longer instead_of rather_than stop_using 不 没 没有 未 别 勿 请勿 切勿 禁止
严禁 避免 无需 无须 无法 不得 不准 不再 不许 而非 弃用 废弃;
use utilize utilise adopt switched_to 用 使用 采用 改用 选用 走 基于; then 再 然后;
prefer favor favour 优先 偏好 喜欢; choose chose chosen pick select 选 选择;
need require mandatory 要 需 需要 必须 须 务必 必填 应 应该 应当; optional 可选 选填;
allow permit 允许; can may 可以 可 能 能够; support 支持; deny reject refuse 拒绝; accept 接受;
keep kept store save persist retain live reside put belong 存 保存 存储 存放 放 保留 位于;
send sent deliver go_out goes_out 发 发送; run ran execute 跑 运行 执行; write wrote written 写;
build built; rebuild rebuilt; delete remove purge erase 删 删除 移除 清理 清除; add 添加 加上;
create generate 创建 生成; change modify edit 改 修改 更改 编辑; check verify validate 检查 校验;
restart reboot 重启; start begin launch 启动 开始; show shown display 显示 展示; hide hidden 隐藏;
return respond 返回; enable turn_on turned_on switched_on 开启 启用 打开;
disable off turn_off turned_off 关闭 禁用 关掉; include 包含 包括 含; exclude 排除;
expire valid_for 过期 失效 有效期; timeout time_out times_out 超时;
maximum max at_most up_to no_more_than cap limited_to <= ≤ 最多 最大 上限 至多 不超过 不能超过
不得超过; minimum at_least no_less_than >= ≥ 最少 最小 下限 至少 不少于 不低于;
above more_than greater_than > 大于 超过 高于 以上;
below under less_than fewer_than < 小于 低于 以下; before prior_to 前 之前 以前;
after 后 之后 以后; first 先; last 最后; if when whenever 如果 若;
because since so_that 因为 由于; also 还; only 只 仅 只有; unless except 除非 除了;
every each per 每; own maintain handle manage 负责; safe 安全; unsafe dangerous risky 危险;
is is_the are was were be been = == 是 为; in 在 于; to into 到 至 成; from 从; via through 通过;
by 由; and 和 与 及; or 或 或者; but however 但 但是; than 比; default 默认;
production prod 生产 线上 正式环境; staging 预发; development dev; local 本地; database db 数据库;
repository repo; configuration config 配置; directory folder dir 目录 文件夹;
pr prs pull_request pull_requests; postgres postgresql; kubernetes k8s; javascript js;
typescript ts; environment env; documentation docs; application app; authentication auth;
dependency deps; automatic auto 自动; manual by_hand 手动 人工 手工; sync synchronous 同步;
async asynchronous 异步; public 公开; private 私有; success succeed 成功; fail failure 失败;
ascending 升序 正序; descending 降序 倒序; short brief concise terse; long verbose detailed;
increase 增加 提高; decrease reduce 减少 降低; internal 内网 内部; external 外网 外部;
millisecond ms 毫秒; second sec secs 秒 秒钟; minute mins 分钟; hour hr hrs 小时; day 天;
week 周 星期; month 月; year 年; percent %; daily nightly every_day every_night 每天 每日;
weekly every_week 每周; hourly every_hour 每小时; monthly every_month 每月; 0 zero;
1 one once single; 2 two twice double; 3 three; 4 four; 5 five; 6 six; 7 seven; 8 eight; 9 nine;
10 ten; 12 twelve; 15 fifteen; 20 twenty; 30 thirty; 60 sixty; 90 ninety
"""
# Words that hold one of the above by accident, as 级别 (level) holds 别 (do not).
_COMPOUNDS = """
不同 不然 不过 不仅 不断 不管 级别 类别 区别 分别 识别 特别 性别 别名 别人 未来 未知 前端 后端
前台 后台 前缀 后缀 当前 目前 用户 用例 应用 调用 费用 作用 通用 信用 响应 对应 供应 功能 性能
缓存 内存 库存 开发 发布 发票 发货 发版 触发 并发 重要 主要 摘要 需求 行为 成员 集成 完成 成本
选项 在线 比例 周期 还原
"""
_FILLERS = """
always 一律 统一 总是 始终 一定 进行 会 将 请 得 里 时 时候 均 已 已经 来 去 给 目前
"""
_LINKS = """
is can in to from via by and or but than then if because also only unless every before after
"""
_LIGHT = """
use need allow support prefer choose keep run send get go goes make sure set do happen take put
call currently now team project version time way thing note remember turn able
"""
_MEASURES = """
millisecond second minute hour day week month year percent kb mb gb tb daily weekly hourly monthly
monday tuesday wednesday thursday friday saturday sunday
"""
# Two statements that differ in one of these speak of different cases, so both can be true.
_CASES = """
production staging development local sandbox ci mobile desktop ios android web linux windows macos
frontend backend 前端 后端 us eu uk europe china japan free paid premium enterprise legacy old
unit integration e2e
"""


def _term(word: str) -> str:
    return stem(word) if word.isascii() and word.isalpha() else word


def terms_of(words: str) -> frozenset[str]:
    """The terms for a list of words, each of which must be the first of its synonyms."""
    return frozenset(map(_term, words.split()))


_GROUPS = [group.split() for group in _SYNONYMS.split(";")]
MEANINGS = {_term(word): _term(group[0]) for group in _GROUPS for word in group}
FILLERS = terms_of(_FILLERS)
CHINESE_WORDS = frozenset(
    word for word in (*MEANINGS, *FILLERS, *_COMPOUNDS.split()) if has_chinese(word)
)
LINKS = terms_of(_LINKS)
LIGHT = terms_of(_LIGHT)  # words that come and go when a fact is reworded
MEASURES = terms_of(_MEASURES)
CASES = terms_of(_CASES)
CONDITIONS = terms_of("if unless while during until also")


# Words that cannot both be true of one thing: antonyms, and rival tools for one job.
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
