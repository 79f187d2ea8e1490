"""The patterns that findings.py reads a prompt with, in English and Chinese."""

from mdmem.capture.pattern import Pattern

# Doubts: reasons not to save a sentence as it stands

# Verbs that open an order for now, and those that as often open a rule.
ERRAND_VERBS = """fix/add/implement/write/create/build/generate/draft/refactor/change/update/rename
/remove/look/check/review/explain/show/tell/find/list/continue/try/rerun/start/sort/make/translate
/summarize/summarise/help/proceed/carry/go_ahead""".replace("\n", "")
RULE_VERBS = """use/run/prefer/avoid/keep/put/ask/commit/push/force-push/merge/rebase/squash/edit
/touch/modify/delete/log/call/import/store/name/pin/format/include/mock/hardcode/test/install/deploy
/pass/prefix/reply/answer/respond/follow/set/read/open/skip/do/be/return""".replace("\n", "")
VERBS = f"{ERRAND_VERBS}/{RULE_VERBS}"

QUESTION = Pattern(
    """? $, ^ why/how/what/what's, | do/did/does/should/shall/are/is/have/has we/you/i/it/there
    吗/么/呢/没有 $, 是不是/要不要/能不能/好不好/你觉得/有没有/为什么/为啥/怎么/真的假的/在哪""",
    unless="^ can/could/would you (please) remember that/this/for/to, | ok/好吗 ?",
)
HEDGE = Pattern(
    """maybe/perhaps/might/probably/possibly/hopefully/considering/leaning/lol/haha/kidding/jk
    not sure, i think/guess/wonder/thought/hope, we could/may, scratch that
    for now, at the moment, temporarily, until i/the, 暂时
    可能/也许/或许/大概/估计/没想好/考虑/好像/似乎/我觉得/暂定/哈哈/开玩笑/笑死""",
)
TEMPORARY = Pattern(
    f"""right now, this time/once, tonight, for today, you just, still failing/broken
    don't/do_not/never/not {VERBS} ... yet, decided ... yet
    in/for/during this one/pr/task/session/chat/conversation/commit/change/function/test/fix
    we're/you're/we_are/you_are on/in the ... branch/folder
    这次/本次/这回/今天先/先别/待会/等下/刚才, 现在 ... 还是/还没""",
)
REPORTED = Pattern(  # someone else's words, or a supposition
    """says/said/wrote/reads/claims/thinks/according/suppose/imagine/assume/pretend/if/once/message/:
    说/写着/写道/提示/改成/假如/假设/如果/要是/比如""",
    unless="i said",
)
ERRAND = Pattern(  # an order for now
    f"""^ (now/next) (can/could/would) (you) (please) {ERRAND_VERBS}, ^ you are a/an
    ^ i/we want/need (you) to {ERRAND_VERBS}, ^ now/let's/requirements
    ^ (thank_you) $, ^ then carry/continue/go
    ^ (现在/接着) (帮我/给我) 把/写/做/加/改/修/查/看/实现/生成/创建/继续/翻译
    ^ 帮我/现在""",
    unless="always/never/every/whenever/以后/每次, make sure, make a note that, ^ 帮我记",
)
EXCEPTION = Pattern(  # qualifies the sentence before
    "^ except/unless/only/otherwise/however, ^ not for/in/on, ^ 除了/除非/但是/不过/只有/否则"
)
PASTE = Pattern(  # introduces or asks about a paste
    """says/said/wrote/sent/posted/translate/proofread/summarize/summarise/typos/email/readme
    saw/found/got/read/has/have this
    here is/are, here's, from ... : $, ^ hi/hello/dear all/team/everyone
    thoughts on, think/make of/about this, draft/write a reply, ^ thoughts ?
    翻译/润色/原文/写着/发来/转发/邮件/文案, ^ 下面是/以下是""",
)
DANGLING = Pattern(  # refers to the sentence before
    f"""^ it/its/it's/they/that's, ^ this/that is, ^ (always/never/don't/do_not) {VERBS} it/them
    ^ (always/never/don't/do_not) {VERBS} this/that/these/those |/again/way/file/one
    on/with/to it/this/that |, ^ 它/那个, 这样/这么/按这个/照此""",
)

# Explicit requests to remember

_ASK = "| (can/could/would/i_want/i'd_like) (you) (please) (to)"
_REMEMBER = "remember/remeber/rember/remmeber/memorize/memorise"
_LATER = "(for/in) (the/all) future/later/next_time/going_forward (sessions/chats/reference)"
_THIS = "(this/that/these/it/the_following)"
_ASK_IN_CHINESE = "| (你) (帮我/给我) (一定/务必) (要)"
_KEEP_IN_CHINESE = "记住/牢记/切记/谨记/记一下/记下来/记着"
_THIS_IN_CHINESE = "(这个/这点/这一点/这条/一件事/以下/下面) (几点/两点/两条/三条/内容) (规则)"
OTHER_LANGUAGES = """merke/merk_dir/merke_dir/merken_sie_sich/recuerda/recuerde/lembre/lembre-se
/lembra/tenha_em_mente/ricorda/ricordati/retiens/retenez/souviens-toi/souvenez-vous/rappelle-toi
/rappelez-vous/n'oublie_pas/n'oubliez_pas/mémorise/onthoud/zapamiętaj/pamiętaj/hatırla/unutma/ingat
/запомни/запомните/помни/запам'ятай/覚えて/覚えておいて/覚えておいてください/覚えてください
/記憶して/기억해/기억해줘/기억해둬/기억하세요/ghi_nhớ/hãy_nhớ/تذكر/याद_रखो/याद_रखें""".replace(
    "\n", ""
)

_TEAM = "(the/our/my) (whole/entire) team/teammates/everyone/everybody"
_TEAM_IN_CHINESE = "(整个/我们/全) 团队/全组/大家/所有人"
_ALONE = "privately/locally/for_me/for_myself/for_me_only/in_private"
_FOR_WHOM = f"""{_ASK} {_REMEMBER}/save/note {_THIS} (|) for/with {_TEAM} (|) (please) END
    {_ASK} {_REMEMBER} {_THIS} (|) (just/only) {_ALONE} (|) END
    {_ASK} {_REMEMBER} {_THIS} | private/confidential (|) END
    {_ASK} {_REMEMBER} {_THIS} (|) (but) not for {_TEAM} (|) END
    {_ASK} {_REMEMBER} {_THIS} (|) and share {_THIS} with {_TEAM} END
    {_ASK} {_REMEMBER} {_THIS} (|) team-wide (|) END
    ^ for {_TEAM} | (please) {_REMEMBER} {_THIS} END
    {_ASK_IN_CHINESE} 为/给/替/帮 {_TEAM_IN_CHINESE} {_KEEP_IN_CHINESE} {_THIS_IN_CHINESE} END
    {_ASK_IN_CHINESE} 团队/私下/私密 {_KEEP_IN_CHINESE} {_THIS_IN_CHINESE} END
    {_ASK_IN_CHINESE} {_KEEP_IN_CHINESE} (|) (并) (给/共享给/分享给) 团队 (共享) (|) END
    {_ASK_IN_CHINESE} {_KEEP_IN_CHINESE} | 团队/私密/保密 | END"""

REQUEST_WITH_COLON = Pattern(
    f"""{_FOR_WHOM.replace("END", ":")}
    {_ASK} {_REMEMBER} {_THIS} :, {_ASK} {_REMEMBER}/note/save {_THIS} (to_self) {_LATER} :/|
    {_ASK} keep/bear {_THIS} in mind {_LATER} :/|, {_ASK} make a note {_LATER} :/|
    {_ASK} make a note :, ^ for future reference |
    ^ team memory :, ^ (记到/存到/写入/加到) 团队记忆 (里/中) :
    ^ (a_few/some/one/two/quick) thing/things/note/something to remember (about_this_project) :
    {_ASK} save/add/commit {_THIS} to (your/team/project) memory :/that
    {_ASK_IN_CHINESE} {_KEEP_IN_CHINESE} {_THIS_IN_CHINESE} (|) (以后会用到) :
    ^ (bitte/por_favor/пожалуйста) (|) {OTHER_LANGUAGES} (bitte/das/esto/isto/ceci/это) :""",
)
REQUEST_WITHOUT_COLON = Pattern(
    f"""{_FOR_WHOM.replace("END", "that/|")}
    {_ASK} {_REMEMBER} that, {_ASK} {_REMEMBER} {_THIS} |, ^ {_REMEMBER}/记住
    {_ASK} make a note that, {_ASK_IN_CHINESE} (这个/这点) (你) (要) {_KEEP_IN_CHINESE} |
    {_ASK_IN_CHINESE} {_KEEP_IN_CHINESE} 这个/这点/这一点/这条 |""",
    unless="""i/we/you said/told/asked/were/discussed/talked, remember ?
    ^ remember to/when/how/what/me
    remember the ... where/we/you, remember that time/bug/day, is/are failing
    we're/you're/goal/task, we/you are
    记一下 | 然后/再/看看, 记住 密码/账号/了/用户/这个报错""",
)
NAMES_THE_TEAM = Pattern(  # in a request's own words
    f"{_TEAM}, team-wide, {_TEAM_IN_CHINESE}", unless="that for everyone/everybody"
)
SHARE_IT = Pattern(  # a whole sentence after a request
    f"""^ share (this/that/it) with {_TEAM} (too/as_well) (|) (please) $
    ^ this/that is for {_TEAM} $
    ^ (把) (这个/这条/它) 分享给/共享给/同步给 {_TEAM_IN_CHINESE} (吧) $
    ^ 和/与/跟 {_TEAM_IN_CHINESE} 分享/共享 (一下) (吧) $""",
    unless="?",
)
_IT = "this/that/it/these/this_one/this_note"
_IT_IN_CHINESE = "这/这个/这条/这事/这件事/此事/它"
_DO_NOT = "don't/not/never/without"
_DO_NOT_IN_CHINESE = "不要/别/不能/不许/不用/勿/不可"
_COLLEAGUES = "team/team's/teammates/colleagues/coworkers"
_OTHERS = f"{_COLLEAGUES}/anyone/anybody/others/everyone"
_OTHERS_IN_CHINESE = "团队/别人/同事/其他人/大家/任何人/组里"
KEEP_PRIVATE = Pattern(  # said of the note itself
    f"""{_DO_NOT} (to/be) share/sharing/shared/publish {_IT}/|, no sharing |
    {_DO_NOT} commit/push this/this_one/this_note |
    {_DO_NOT} put/save/write {_IT} in/into/to (the) repo/git
    {_DO_NOT} ... share/sharing/shared/tell/telling/show/mention ... {_COLLEAGUES}
    {_DO_NOT} tell/telling/let ({_IT}) (to) (the/my/our) {_OTHERS} |/know/see/about/find/else/yet
    {_DO_NOT} show/mention {_IT} to {_OTHERS}, hide {_IT} from ... {_OTHERS}
    not/isn't (meant/intended) for (the/my/our) {_OTHERS}/repo/sharing
    ^ (this/it) (must/should) not be shared/committed
    keep/stay/stays/remain {_IT} (strictly) private/local/confidential/secret/personal/quiet
    keep {_IT} to/for yourself/myself/me, keep {_IT} out/off/away/from ... {_OTHERS}/repo/git
    this/that/it (is/stays) (strictly/a) private/confidential/personal/secret |
    it's (a) private/confidential/secret |, | local/my_eyes only |
    | privately/confidentially/confidential/private (note) |, {_REMEMBER}/save {_THIS} (|) {_ALONE}
    just/only for me/myself, | for me |, for me/my_eyes only
    between us/you_and_me/ourselves, in confidence
    {_OTHERS}/nobody/no_one (else) (must/should/needs_to) not/never know/see/hear/find_out
    {_OTHERS} mustn't/shouldn't/doesn't/can't (need_to) know/see, nobody/no_one else
    nobody/no_one ... should/must/may/can know |/this/about/yet
    | ({_IT_IN_CHINESE}) (先/千万) {_DO_NOT_IN_CHINESE} 分享/共享/公开/写进仓库/写入仓库 |/这
    这个/这条 (先/千万) {_DO_NOT_IN_CHINESE} 提交 |, {_DO_NOT_IN_CHINESE} 提交 这个/这条 |
    {_DO_NOT_IN_CHINESE} ... 分享给/共享给/同步给团队/告诉/外传/透露/说出去
    {_DO_NOT_IN_CHINESE} 把/将 {_IT_IN_CHINESE} 分享/共享/公开/提交/写进仓库
    {_DO_NOT_IN_CHINESE} 让/给/跟/和/与 ... {_OTHERS_IN_CHINESE}
    | ({_IT_IN_CHINESE}) (是/要/先/务必) 保密/秘密/私密/不公开/不共享/不分享/仅本地 |
    私下/仅自己/仅限我/只给我/只有我/只有你我""",
)
SECRECY = Pattern(  # a wish for privacy, or else a rule about secrets or files
    f"""{_DO_NOT} ... share/sharing/shared/tell/telling/show/mention ... {_OTHERS}
    {_DO_NOT} commit/push {_IT} |, | (先/千万) {_DO_NOT_IN_CHINESE} 提交 |
    not be shared/committed, 保密/私密/不公开/不共享/不分享
    {_DO_NOT_IN_CHINESE} ... 分享/共享/公开 |/出去""",
)
ASSERTION = Pattern(  # says how things are
    """^ i/my/we/our/use, is/are/has/have/must/always/never/only/every/uses/needs/runs/lives/go/goes
    get/gets/requires/can't/don't/doesn't, 是/用/叫/在/要/都/只/别/必须/每/喜欢/有""",
)
CONDITION = Pattern(
    "^ for/when/whenever/if/in/on/before/after/unless/with/during, 时/前/后/里/的话 | $"
)
NEXT_REQUEST = Pattern(  # the work at hand resumes
    "| (now) can/could you, | now fix/add/update/go/let's, | (你) 帮我, | 现在 把/继续"
)
STEP = Pattern(  # a step of the routine before it
    "first |, before/after/afterwards/when, 先/之前/之后",
    unless="^ now/let's/can/could/i/现在/帮我",
)
DETAIL = Pattern(  # a detail of the order before it
    """^ (only/don't/do_not) return/output/print/handle/keep/use/change/make/be/add/do, ^ it/no/this
    the input/function/goal/task/user/output, ^ you/your, ^ 不要/别/只/输入/输出/返回/要""",
)
# Holds beyond the task.
GENERAL = Pattern("always/never/every/we/our/future, 都/一律/永远/我们/以后/项目")

# Whole sentences that state a standing instruction, a decision or a todo

_ONWARDS = "from_now_on/from_here_on_out/from_here_on/from_this_point_on/going_forward/henceforth"
_ONWARDS_IN_CHINESE = "以后/今后/往后/从今往后/从现在起/从现在开始/从今天起/从今天开始"
_MUST = "都/一律/统一/必须/不要/不许/不准/不能/禁止/别"

ONWARDS = Pattern(f"(|) {_ONWARDS} (|), | {_ONWARDS_IN_CHINESE} (|)")
TODO = Pattern("^ todo/待办 (for_later/for_tomorrow) :, ^ remind me to, ^ 记个待办 |")
LABELLED_RULE = Pattern(
    """^ new/house/team/project/standing rule/convention/policy :, ^ convention/约定 :
    ^ (咱们/我们) 立个/定个 规矩 |""",
)
ORDER_FROM_NOW_ON = Pattern(
    f"""| {_ONWARDS} (|) (please) (only) always/never/don't/no/all/every/we/let's/when/{VERBS}
    ^ always/never/don't/no/{VERBS} ... {_ONWARDS} |, {_ONWARDS} ... must
    ^ (你/我们) {_ONWARDS_IN_CHINESE} ... {_MUST}, ^ {_ONWARDS_IN_CHINESE} 请用""",
    unless="我/会/再说/谢/的话/都是, i'll/i'm, keeps/is going forward",
)
ALWAYS_OR_NEVER = Pattern(
    f"""^ (no) (|) (you_should/you_must/remember_to) always/never/don't_ever/do_not_ever {VERBS}
    ^ 永远/任何时候都/任何情况下都 不要/别/不能, ^ 严禁""",
    unless="always show/start/return/open/be/sort",
)
LABELLED_DECISION = Pattern("^ (final/our) decision/decided (made) :, ^ 最终决定/评审结论 :")
WE_DECIDED = Pattern(
    """^ we/we've/the_team (have/has) (finally) decided/settled/opted to/on/against/that/not/for
    ^ we/we've/the_team (have/has) agreed that, ^ we're/we_are going with ... for
    ^ 我们/团队 (最终/已经) 决定/选定/敲定, ^ 最终/最后 决定用/选了/选择了/采用""",
    unless="mistake/originally/ago/earlier/but, back in, to try/test/see/wait/meet, 决定的",
)

# A yes to a rule that the assistant proposed

_RULE = "(team/project/standing) rule/convention/policy/standard/rules/conventions"
_NORM = "规矩/规范/规则/约定"
_OFFER = "should_we/shall_we/should_i/shall_i/want_me_to/like_me_to/how_about/how_about_we"

ASSENT = Pattern(
    """^ yes/yep/yeah/yup/sure/agreed/absolutely/exactly (please) |/do/let's/make, ^ please do |
    ^ sounds/good good/idea/call |, ^ 好/好的/对/是的/可以/同意/行/没问题 |""",
)
ADOPTION = Pattern(  # adoption as a rule
    f"""make/adopt that/this/it (as) a/the/our {_RULE}, that's/that_is the/our {_RULE}, adopt that
    do that/this/it (that_way) from_now_on/going_forward, always do that, ^ yes | remember that $
    以后 (都/就) 这样/这么/按这个/照这个, 定为 {_NORM}, 就这么定/就这么约定, 记住吧""",
)
RESERVATION = Pattern(
    """?/no/nope/not/don't/but/except/unless/though/instead/only/maybe/later/doubt/1/2/3, for now
    this time, the first/second/last, 不/但/算了/再说/想想/这次/暂时/除了/别/只/第""",
)
PROPOSAL = Pattern(  # the words before a proposal
    f"""^ (do/would) (you) {_OFFER}, ^ i/i'd (would) suggest/recommend/propose (that) (we)
    ^ we/i could/can, ^ proposal/suggestion :, ^ (make_it/adopt) a {_RULE} that/to/:
    ^ let's, ^ remember/agree that/to, ^ (我/我们) 建议/提议/要不要/可以/是否/需要我 (:)
    ^ 定/立 个/一条/一个 {_NORM} (|), ^ 约定/记住 (一下) (|)""",
)
LASTING = Pattern(  # offered as a rule
    f"""make it/that/this a/the/our {_RULE}, as a/the/our {_RULE}, adopt/propose a/these {_RULE}
    from now on, going forward, i/to remember that, {_OFFER} always/never
    suggest/recommend/propose (that) (we) always/never, 定/立/作为 ... {_NORM}, 约定/我记住
    建议/要不要/是否 以后/今后""",
    unless="either/alternatively/options, | or, 还是/或者/也可以",
)
CLOSING = Pattern(  # asks for a yes, and for nothing else
    """| ok/agreed/sound_good ?, ^ ? $, adopt/save/remember/treat/make/want it/that/this/them ... ?
    work for you ?, | 可以吗/好吗/怎么样/你觉得呢""",
    unless="make/save it/that/this/them (the) change/edit/default/now",
)

# A fact's type

PERSONAL = Pattern(  # about the user
    """^ i/i'm/my, call/answer/address me, reply/respond/answer in, your answers/replies/responses
    ^ personal note, ^ 我, 叫我/称呼我/回复我/回答我, ^ 回答/回复""",
    unless="^ 我们",
)
DIRECTIVE = Pattern(
    f"^ {VERBS}, always/never/must/should/don't/every, do not, we use, 必须/不要/一律/统一/每次/别"
)
PITFALL = Pattern(
    """breaks/fails/crashes/hangs/flaky/silently/otherwise, doesn't/won't work
    否则/不然/报错/失败/坑""",
)
