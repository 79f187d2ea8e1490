"""Words too common to say what a text is about. They are indexed only if it has no others."""

_ENGLISH = """
a an the this that these those some any each every either neither both all such other another
i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her
hers herself it its itself they them their theirs themselves
what which who whom whose when where why how whether
am is are was were be been being do does did doing done have has had having
can could may might must shall should will would ought
about above across against along among around as at below between by during for from in into of
off on onto out over per through to toward towards under until up upon via with within
and but or nor so yet if then than because although though while since unless
no not very too also just only even ever still again here there now quite rather really
more most much many few own same please thanks thank hi hello hey ok okay yes yeah
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's she's it's they're
they've that's there's here's what's who's how's where's let's
isn't aren't wasn't weren't don't doesn't didn't haven't hasn't hadn't can't cannot couldn't
won't wouldn't shouldn't mustn't dont doesnt didnt cant isnt whats im ive pls
"""

_CHINESE = """
的 了 是 在 和 与 或 及 也 都 就 又 还 吗 呢 吧 啊 呀 嘛 么 什 哪 谁 怎 啥 我 你 他 她 它 们 这 那
把 被 个 些 着 之 其
什么 怎么 怎样 如何 为何 为什 哪个 哪些 哪里 哪儿 多少 是否 是什 是谁 是哪 在哪 有哪 有什 么时
我们 你们 他们 这个 那个 这些 那些 一下 一个 帮我 请问 可以 的是 是多 么样
"""

ACRONYMS = frozenset({"IT", "US", "WHO"})  # no stop words when in capitals
STOP_WORDS = frozenset(_ENGLISH.split())
CHINESE_STOP_WORDS = frozenset(_CHINESE.split())
