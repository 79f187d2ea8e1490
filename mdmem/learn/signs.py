"""The signs by which sentences are ranked: the hints' patterns, and what a sentence is about."""

from mdmem.capture.hints import EXPLICIT, WEIGHED, WEIGHTS
from mdmem.capture.pattern import Pattern
from mdmem.capture.phrases import QUESTION, TEMPORARY

EXPLICIT_WEIGHT = 5.0  # any one of these earns a hint, so it outweighs two of the others

# A hint leaves it to the agent to tell "no mocks" from "no border". A list has to rank them.
_PRACTICE = Pattern(
    """commit/commits/committing/branches/changelog/lint/linter/dependency/dependencies/libraries
    mock/mocks/stubs/hardcode*, hard-code*, fallback/fallbacks/migrations/emoji/emojis/naming
    backward/backwards compat*, code comments, dev server, in production
    npm/pnpm/yarn/bun/pip/uv/conda/venv/docker/powershell/wsl
    提交/分支/推送/测试/測試/注释/註解/文档/文檔/依赖/依賴/第三方/兼容/相容/硬编码/写死/假数据/模拟数据
    兜底/降级/迁移/日志/命名/命令/指令/脚本/腳本/环境/環境/编译/編譯/构建/部署/重启/启动/啟動/目录/资料夹
    資料夾/配置文件/架构/架構/国际化/过度设计/代码风格/类型/型別/中文/英文/改代码/改完"""
)
_APPEARANCE = Pattern(
    """button/buttons/icon/icons/layout/header/sidebar/modal/screenshot/displayed/display/hover
    按钮/按鈕/图标/圖示/页面/頁面/界面/介面/畫面/布局/显示/顯示/颜色/顏色/背景/边框/间距/宽度/高度/居中
    弹窗/菜单/选单/選單/动画/動畫/滚动/点击/點擊/鼠标/卡片/左边/右边/左侧/右侧/美观/截图/截圖/如图"""
)
_AT_HAND = Pattern(
    """| (你) 先 ... 就好/就行/即可/好了, 帮我/这里/这块/这段/这行/不要管/不用管/先不/暂时/继续/繼續
    还是 不/没/有/报错, 我要的是/我不是/我的意思""",
    unless="以后/每次/都",
)
# Chinese states a rule with no word like "should": the topic, then what to use or when.
_TOPIC_FIRST = Pattern(
    "用/放在/放到/都/每次/前先/才生效/跑在/不再/又忘/改完",
    unless="没用/不用/作用/用户/用戶/调用/把/一下",
)

# Each with its weight.
_SIGNS = {name: (each, WEIGHTS[name]) for name, each in WEIGHED.items()}
_SIGNS |= {name: (each, EXPLICIT_WEIGHT) for name, each in EXPLICIT.items()}
_SIGNS |= {
    "put off": (EXPLICIT["put off"], 3.0),
    "stressed": (Pattern("^ important/重要 :"), 2.5),
    "for now": (TEMPORARY, -1.5),
    "question": (QUESTION, -1.0),
    "at hand": (_AT_HAND, -1.0),
    "appearance": (_APPEARANCE, 0.0),
    "practice": (_PRACTICE, 1.5),
    "topic first": (_TOPIC_FIRST, 1.2),
}


def signs_in(sentence: str) -> set[str]:
    found = {name for name, (each, _) in _SIGNS.items() if each.matches(sentence)}
    if not found.isdisjoint(EXPLICIT):
        found -= {"appearance", "at hand"}  # a Chinese sentence often holds a task and a rule
    if "practice" not in found:
        found.discard("topic first")
    if not any(_SIGNS[name][1] > 0 for name in found - {"practice"}):
        found.discard("practice")  # "commit this" is only a task
    return found


def weight(signs: set[str]) -> float:
    """Talk of a screen is full of "must" and "don't", so there all signs count half."""
    total = sum(_SIGNS[name][1] for name in sorted(signs))
    return total / 2 if "appearance" in signs else total
