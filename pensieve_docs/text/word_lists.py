"""Words that say little or nothing of a text's subject. The site hands them to the browser."""

# These are not indexed.
STOP_WORDS = """
a about after again against all also am an and any are as at be because been before being both but
by can cannot could d did didn do does doesn doing don done each even ever every for from had has
have he her here his how i if in instead into is isn it its just let ll m may me might more most
much must my no nor not now of off on once only or other our out over please rather re s same shall
she should since so some still such t than that the their them then there these they this those
though to too until up us ve very was we were what when whenever where whether which while who why
will with without won wont would yet you your
"""

# The same in Chinese, with the longer first. They are cut out of a sentence, which then falls
# apart where its words end.
CHINESE_STOP_WORDS = """
为什么 是什么 怎么样 怎么办 是不是 有没有 什么 怎么 怎样 如何 哪些 哪个 哪里 是否 我们 你们
这个 那个 这些 那些 一个 一下 已经 还是 然后 可以 的 了 吗 呢 吧 啊 把 我 你
"""

# These are indexed, but count for less in a query. Among a few dozen notes any of them may be
# rare by chance, so the notes alone cannot tell that they suit every subject.
EVERYDAY_WORDS = """
able actually add adopt ago ahead allow almost already although always another answer
anything around ask away back bad begin behind best better between big break bring call careful case
change check choose chose clear come consider continue correct couple current day decide difference
different discuss down due during early easy else end enough everything exactly example explain fail
far feel few find fine finish first fix follow found further get give go good got great guess half
happen hard hello help hi high hold idea important inside introduce keep kind know large last late
later least leave left less like little long look lot low made main make many matter maybe mean mind
miss move need never new next nice nothing ok okay old one open option own part people perhaps pick
place plan point possible pretty probably problem proceed put question quick quite read ready real
really reason recent recommend remove replace right run said say second see seem sense set several
short show simple small something soon sorry sound start step stop stuff suggest sure take talk tell
thank thing think third thought three through time today together took try turn two under understand
update use used using wait want way well went whole work write wrong yeah yes
bug code command error file function issue line method name output project result test type value
warning
使用 采用 计划 方案 添加 增加 加上 引入 需要 问题 继续 现在 时候 这样 那样 这里 那里 没有 不是
不对 不要 应该 可能 知道 看看 试试 谢谢 觉得 开始 完成 修改 更新 支持 代码 文件 函数 命令 错误
结果 测试 运行 功能 项目 决定 选择 一步 一点
"""
