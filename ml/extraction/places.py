"""Place names as a report writes them: 广东省徐闻县沿海, 菲律宾吕宋岛东北部, 三号堆场."""

import re

from graphs.places.finding import find_places
from graphs.spans import Span
from ml.chinese.verbs import any_of

# Places that China's list of divisions does not have.
_ELSEWHERE = any_of("""
    中华人民共和国 中国 我国 台湾 香港 澳门 华南 华东 华北 华中 江南 江淮 黄淮 东北地区 西南地区 长三角 粤中 南海 东海
    黄海 渤海 北部湾 菲律宾 日本 韩国 朝鲜 越南 老挝 泰国 柬埔寨 缅甸 马来西亚 俄罗斯 美国 帕劳 密克罗尼西亚联邦 东南亚
    吕宋 九州 四国 本州 冲绳 琉球 关岛 和歌山 东京 大阪 北海道 鹿儿岛 千叶 庆尚[南北]道 全罗[南北]道 江原道 济州 釜山
    首尔 马尼拉 台北 高雄 新北 基隆 新竹 嘉义 兰屿 东日本 西日本 关东 关西 大韩民国 琼州海峡 台湾海峡 巴士海峡 长江口?
    黄河 淮河 海河 珠江口? 西江 北江 东江 韩江 闽江 钱塘江 松花江 太湖 洞庭湖 鄱阳湖
    [闽浙粤桂琼苏鲁湘赣鄂豫皖冀辽滇黔][东西南北中]{1,2}(?!部) 我[省市] 台南 台东 台中 花莲 宜兰 屏东
    北马里亚纳 塞班 印度尼西亚 棉兰老
""")
_UNIT = any_of("""
    省 市(?![民场长]) 县 自治区 新区 港区 区(?!域) 镇 乡(?!镇) 村(?![民庄]) 街道 郡 町 府(?<!政府) 州 群岛 半岛 列岛
    岛 湾 港(?!口) 码头 堆场 泊位 仓库 罐区 海峡 流域 机场 隧道 水库 列岛 新城 边疆区 三角洲
""")
# Words of the sentence around a name, and so never inside one.
_NOT_IN_A_NAME = any_of(r"""
    [\W\d_在于从对给向将已的了和及与或等有受遭致使令共约因被为是时日这该此各其到至数个多全两据当] 造成 登陆 影响 出现
    发生 部分 其中 启动 导致 袭击 吹袭 转移 关闭 淹没 损坏 倒塌 紧急 地区 位于 引发 进入 期间 抵达
""")
# A name that no list holds is known by its last word: 角尾乡, 3号堆场.
_UNLISTED = re.compile(
    rf"(?:\d{{1,2}}号|[A-Z]\d{{0,2}})?(?:(?!{_NOT_IN_A_NAME}).){{2,7}}?{_UNIT}|(?:\d{{1,2}}号|[A-Z]\d{{0,2}}){_UNIT}"
)
_ANYWHERE = re.compile(r"(?:小区|景区|灾区|社区|辖区|园区|乡村|镇村|农村|城镇|城市|[进出回]港|产区|出岛|出省)$")
_LISTED_ELSEWHERE = re.compile(_ELSEWHERE)
_OWN_UNIT = re.compile(rf"{_UNIT}|都(?<=东京都)")
_PART = re.compile(
    r"(?:[东南西北中]{1,3}(?:部|侧|岸)|[南北]方|[东南西北]{1,2}(?=沿海)|近岸|一带|沿海|沿岸|近海|海域|水域|海面|海岸|地区|山区"
    r"|低洼地区|市区|城区|市县|境内|(?:大部分?|部分)(?:地区|市县)|大部)+"
)
_OF_PROVINCE = re.compile(rf"的(?:(?!{_NOT_IN_A_NAME}).){{2,5}}?[省镇](?!份)")
_RANGE = re.compile("[到至]")
ROMANISED = r"(?:[（(][A-Za-z ]{2,30}[）)])"
_SEPARATOR = re.compile(rf"{ROMANISED}?(?:、|以及|[和及与]|特别是|尤其是)")
# A name that no list holds is a place if it stands in a list of them: 吕宋岛、明多罗和巴拉望等地.
_AMONG_PLACES = re.compile(rf"(?:(?!{_NOT_IN_A_NAME}).){{2,5}}(?={ROMANISED}|等多?地)")
_FOREIGN = re.compile(rf"(?:(?!{_NOT_IN_A_NAME}).){{2,8}}")
_NO_PLACE = re.compile(
    "[人民户房车船路桥电水农业局我]|地方|当地|沿海|陆地|海上|周边|城|过程|途中|交通|社会|经济|生[产活]|[风雨极]|严重|[重较巨]大|一定|明显|[前后内中上下]$"
)


class Places:
    """Reads place names at given positions of one span."""

    def __init__(self, text: str, span: Span) -> None:
        self._text = text
        self._known = {span.start + start: span.start + end for _, (start, end) in find_places(span.of(text))}

    def at(self, start: int, limit: int) -> Span | None:
        """The longest name that starts here. A stretch of coast, A到B一带沿海, is one name."""
        end = self._name_end(start, limit)
        if (
            end > start
            and _RANGE.match(self._text, end, limit)
            and (further := self._name_end(end + 1, limit)) > end + 1
        ):
            end = further
        return Span(start, end) if end > start else None

    def filling(self, span: Span) -> list[Span]:
        """The place that these words must be, as between 在 and 登陆, though no list holds it."""
        return [span] if _FOREIGN.fullmatch(self._text, *span) and not _NO_PLACE.search(self._text, *span) else []

    def listed_at(self, start: int, limit: int) -> list[Span]:
        found: list[Span] = []
        while place := self.at(start, limit) or self._among_places(start, limit, follows_one=bool(found)):
            found.append(place)
            separator = _SEPARATOR.match(self._text, place.end, limit)
            if not separator:
                break
            start = separator.end()
        return found

    def _among_places(self, start: int, limit: int, follows_one: bool) -> Span | None:
        word = _AMONG_PLACES.match(self._text, start, limit)
        is_named = word and (follows_one or self._text.startswith(("（", "("), word.end()))
        return next(iter(self.filling(Span(*word.span()))), None) if word and is_named else None

    def _name_end(self, start: int, limit: int) -> int:
        end = start
        while (further := self._word_end(end, limit, continues=end > start)) > end:
            end = further
        return end

    def _word_end(self, start: int, limit: int, continues: bool) -> int:
        """The end of one division's name or, if it `continues` a name, of a word such as 东部 or 沿海."""
        if self._known.get(start, limit + 1) <= limit:
            return self._known[start]
        for pattern in (_LISTED_ELSEWHERE, _PART, _OWN_UNIT, _OF_PROVINCE) if continues else (_LISTED_ELSEWHERE,):
            if word := pattern.match(self._text, start, limit):
                return word.end()
        word = _UNLISTED.match(self._text, start, limit)
        return word.end() if word and not _ANYWHERE.search(word[0]) else start
