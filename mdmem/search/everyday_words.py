"""Words that any message to a coding agent may hold, whatever the work is. They name no subject.

A store cannot show that: notes seldom say "go ahead", so there the words look rare and telling.
Each language has the same paragraphs: doing, steering, judging, referring, and filling.
"""

from functools import cache

from mdmem.search.words import stem_all

_ENGLISH = """
add make made get got gotten set put take took give gave keep kept let use need want try go went
gone come came see saw seen look show tell told say said ask know knew think thought mean meant find
found check fix change update write wrote written read run ran work help start stop open close move
create remove delete call pass turn happen seem like explain leave bring implement apply solve
resolve address

continue finish proceed ahead resume begin carry wait hold skip redo undo retry repeat confirm agree
approve accept choose chose pick prefer decide recommend suggest suggestion understand understood
elaborate clarify summarize summarise recap investigate guess suppose hope mind forget miss

good better best bad worse great nice fine right wrong sure true correct perfect excellent awesome
amazing cool weird strange odd easy hard simple ready complete success successful fail failure error
broke broken stuck mistake sense sound important necessary possible exactly

thing stuff way time day today yesterday tomorrow week minute moment bit lot kind part case point
one two three four five first second third last latest next previous earlier later former latter new
old little big small long short quick quickly real actual different whole else rest remain anything
something everything nothing someone anyone nobody problem issue question answer reason idea example
option choice alternative approach solution plan step phase task item result code file line list

back down away instead maybe perhaps probably always never before after already without well anyway
though almost enough far further once twice yep yup yea nope nah alright sorry oops oh ah hmm huh
wow ugh lol haha plz thx ty cheers lgtm fyi btw gonna wanna
"""
_FRENCH = """
ajouter ajoute faire fais fait faites mettre mets mis prendre prends donner donne garder garde
laisser laisse utiliser utilise besoin veux veut voudrais essayer essaie essaye aller allez allons
va vas vais voir vois vu regarder regarde montrer montre dire dis dit savoir sais penser pense crois
trouver trouve verifier verifie corriger corrige changer change modifier modifie ecrire ecris lire
lis lancer lance marcher marche fonctionner fonctionne aider aide commencer commence arreter arrete
creer cree supprimer supprime enlever enleve passer passe semble expliquer explique implementer
implemente appliquer applique resoudre

continuer continue continuez continuons finir finis fini terminer termine poursuivre poursuis
reprendre reprends attendre attends refaire refais recommencer recommence reessayer reessaie
relancer relance annuler annule revenir reviens confirmer confirme accord valide choisir choisis
preferer prefere recommandes conseilles proposer propose comprendre comprends compris resumer oublie

bon bonne bien mieux meilleur meilleure mal mauvais parfait super genial nickel top impeccable vrai
faux bizarre facile simple pret echec echoue erreur casse plante bloque air exactement

chose truc facon fois temps jour aujourd'hui hier demain moment peu beaucoup partie cas point deux
trois premier premiere deuxieme seconde troisieme dernier derniere suivant suivante suite precedent
precedente prochain prochaine nouveau nouvelle petit grand vite reste rien probleme souci question
reponse raison idee exemple option choix approche solution plan etape tache resultat code fichier
ligne liste modification changement

maintenant ensuite enfin plutot peut-etre toujours jamais avant apres juste vraiment voila ouais
ca bah ben euh desole pardon dessus
"""
_CHINESE = """
添加 增加 修改 更改 改动 删除 删掉 移除 去掉 使用 需要 应该 可能 知道 觉得 认为 看看 查看 检查 修复
解决 处理 进行 实现 完成 执行 运行 操作 尝试 试试 帮忙 告诉 解释 说明 分析 出现 发现 开始 停止
做 改 加 删 看 试 写 说 想 要 用 给 让 去 来 弄 搞 修 跑 帮 能 会 有 干

继续 接着 等等 稍等 跳过 重新 重试 重来 撤销 恢复 确认 确定 同意 选择 建议 推荐 按照 根据 明白 理解
了解 收到 总结 算了 随便 赶紧 选 按 照 等 停 先 再 懂

好的 不错 正确 错误 报错 出错 失败 成功 正常 完美 奇怪 简单 详细 仔细 具体 效果 反应 变化 生效 搞定
好 对 错 行 棒 快

问题 代码 文件 东西 情况 地方 内容 部分 方案 方法 办法 方式 步骤 计划 任务 需求 功能 结果 原因 意思
现在 目前 时候 以后 之后 之前 今天 明天 昨天 刚才 刚刚 上面 下面 前面 后面 以上 上述 最后 这样 那样
这里 那里 其他 所有 全部 剩下 一样 一次 第 一 二 两 三 四 五 条 步 种 点 次 遍 上 下 里 样

已经 还是 但是 如果 因为 所以 然后 而且 或者 依然 仍然 一直 直接 好像 没有 非常 谢谢 感谢 辛苦 麻烦
你好 请 不 没 别 很 太 更 多 得 过 到 完 掉 起 出 可 为 嗯 哦 噢 哈 啦 呗 喔
"""
# These may be what a prompt is about, but sharing one with a memory says little.
_GENERIC = """
function method value name text project repo folder app people person user default setting number
word end top left src lib index py js ts tsx jsx md rs 项目 用户 自动 设置
"""
# What is done with finished work. Alone they name no subject: databases commit and merge too.
_WORKFLOW = """
git gh commit push pull merge rebase squash amend stage pr prs mr branch main master origin ship
提交 推送 合并 分支
"""

WORKFLOW_TERMS = frozenset(stem_all(_WORKFLOW.split()))
GENERIC_TERMS = frozenset(stem_all(_GENERIC.split()))
EVERYDAY_CHINESE = frozenset(_CHINESE.split())


@cache
def everyday_terms(language: str) -> frozenset[str]:
    """French ones count also where the language is not clear, unless they are English words too."""
    french = set(_FRENCH.split())
    if language != "french":
        french -= {"air", "bon", "pardon", "point", "suite", "super", "termine", "valide", "lance"}
    return frozenset(stem_all([*_ENGLISH.split(), *french]))
