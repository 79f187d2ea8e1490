"""Words too common to say what a text is about.

English and Chinese ones are indexed only if a text has no other words. Those of other languages are
often English words or names in code too (son, die, os), so they are always indexed, and are dropped
only from a query in their language. All are in lower case, without accents.
"""

import re
from collections.abc import Set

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

ACRONYMS = frozenset({"IT", "US", "WHO"})  # not stop words when in capitals
STOP_WORDS = frozenset(_ENGLISH.split())
CHINESE_STOP_WORDS = frozenset(_CHINESE.split())


# By the name of the language's Snowball stemmer.
_LISTS = {
    "french": """
        le la les un une des du de au aux ce cet cette ces ca cela ceci celui celle ceux celles ci
        je tu il elle on nous vous ils elles me te se moi toi lui eux leur leurs y en mon ma mes ton
        ta tes son sa ses notre nos votre vos qui que quoi dont ou quel quelle quels quelles lequel
        laquelle comment pourquoi quand combien et mais donc car ni si comme parce puis alors
        lorsque a dans par pour sur sous avec sans chez vers entre depuis pendant selon ne pas plus
        non oui tres trop aussi encore deja ici tout tous toute toutes meme autre autres chaque
        quelque quelques suis es est sommes etes sont etait etaient ete etre sera serait soit ai as
        avons avez ont avait avoir eu aurait peux peut pouvons pouvez peuvent pourrais pourrait dois
        doit devons doivent devrait faut faudrait merci bonjour salut stp svp plait
    """,
    "spanish": """
        el la los las lo un una unos unas de del al a en con sin por para sobre entre hasta desde
        hacia y e o u ni pero sino porque pues si no que quien cual cuales como cuando donde cuanto
        yo tu ella ellos ellas nosotros usted me te se nos le les mi mis tus su sus nuestro nuestra
        este esta esto estos estas ese esa eso esos esas es son era fue ser sea estoy estan estar
        he ha han hay haber tiene tienen puede puedes puedo debe muy mas ya tambien aqui todo toda
        todos todas otro otra cada gracias hola favor vale
    """,
    "portuguese": """
        o a os as um uma uns umas de do da dos das em no na nos nas ao aos por pelo pela para pra
        com sem sobre entre ate e ou mas nem porque se que quem qual quais como quando onde eu voce
        ele ela eles elas me te lhe meu minha seu sua nosso nossa este esta isto esse essa isso sao
        era foi ser estao estar tem ter ha pode deve nao sim muito mais ja tambem aqui todo toda
        todos tudo outro cada obrigado obrigada ola favor
    """,
    "italian": """
        il lo la i gli le un uno una di del dello della dei degli delle a al allo alla ai agli alle
        da dal dalla in nel nello nella nei nelle con su sul sulla per tra fra e ed o ma perche se
        che chi cui quale come quando dove io tu lui lei noi voi loro mi ti si ci ne mio mia suo sua
        nostro questo questa questi quello quella sono era essere ho hai ha hanno puo puoi deve non
        molto piu gia anche qui tutto tutti ogni grazie ciao favore
    """,
    "german": """
        der die das den dem des ein eine einen einem einer eines ich du er sie es wir ihr mich mir
        dich dir sich uns mein meine sein seine ihre unser unsere dieser diese dieses diesen wer was
        wie wo wann warum welche welcher und oder aber denn dass wenn weil ob als in im an am auf
        aus bei beim mit nach von vom vor zu zum zur fur uber unter um durch ohne bin bist ist sind
        war waren habe hast hat haben wird werden wurde kann kannst konnen muss soll nicht kein
        keine ja nein auch noch nur schon sehr so hier alle man mal doch bitte danke hallo
    """,
    "dutch": """
        de het een ik jij je hij zij ze wij we mij ons mijn zijn hun deze dit die dat wie wat hoe
        waar waarom welke en of maar want omdat als dan in op aan bij met naar van voor uit om door
        te ben is was heb heeft hebben wordt worden kan kun kunnen moet niet geen ja nee ook nog er
        hier alle graag bedankt
    """,
    "russian": """
        и а но или да нет не ни же ли бы в во на с со к ко по за из от до у о об для при без над под
        через я ты он она оно мы вы они меня мне тебя его ее их им нас нам вас вам мой наш ваш свой
        это этот эта эти этого этом то тот так такой что чтобы кто как где когда почему зачем какой
        какая какие который которые если потому был была было были быть будет есть можно нужно надо
        уже еще тоже также только очень все весь здесь тут там пожалуйста спасибо привет давай
    """,
}
_FUNCTION_WORDS = {language: set(words.split()) for language, words in _LISTS.items()}
# One of these alone does not show that a query is in another language.
_ALSO_ENGLISH = """
    ai au ca car ci com come comment con das de den der des die dir door dos du e el em en era es
    eu fur hat hay ja le ma man met mon na ne non o op os par plus pour sans se sea sim sin son su
    ton u uber van want war y
"""

# Particles and verb endings, which Korean writes as part of the word.
_KOREAN_ENDING = (
    r"(?:(?:[했됐였있없]?습|[합됩입])니[다까]|[하주]?세요|해?줘|[해어아예에]요|[한된]다|하[고는면여]|해[야서]"
    r"|(?<=\w)(?:에서|에게|으로|부터|까지|이다|[은는을를해])|(?<=\w\w)[이가에의와과도로])(?!\w)"
)


def language_of(words: Set[str], english: Set[str]) -> tuple[str, Set[str]]:
    """The language of a query with these words, and which of them are its function words."""
    language, found, lead = "english", set[str](), 0
    in_english = {word for word in words if word in english}
    for name, listed in _FUNCTION_WORDS.items():
        own = listed.intersection(words)
        foreign = own - in_english
        is_chance = len(foreign) == 1 and foreign.issubset(_ALSO_ENGLISH.split())
        if not is_chance and (ahead := len(foreign) - len(in_english - own)) > lead:
            language, found, lead = name, own, ahead
    return language, found


def has_hiragana(text: str) -> bool:
    """Japanese writes its particles and endings in this script."""
    return any("\u3041" <= character <= "\u309f" for character in text)


def without_korean_endings(text: str) -> str:
    if text.isascii() or not any("가" <= character <= "힣" for character in text):
        return text
    return re.sub(_KOREAN_ENDING, "", text)
