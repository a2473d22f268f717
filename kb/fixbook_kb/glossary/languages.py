"""Which of the glossary's languages a line is in, and its words in the glossary's spelling."""

import unicodedata
from typing import Literal

from fixbook_kb.logs.patterns import Pattern

# In the order of the glossary's columns.
Language = Literal["zh", "ja", "ru", "es", "pt", "de"]

_KANA = Pattern("[\u3041-\u30fa]")
_HAN = Pattern("[\u4e00-\u9fff]")
_CYRILLIC = Pattern("[\u0410-\u044f]")
_ACCENTS = Pattern("[\u0300-\u036f]")
# Chinese and Japanese have no spaces, so each of their characters is a word. Names such as `a_b.dll` are one.
_WORD = Pattern(
    r"[\u3041-\u30ff\u4e00-\u9fff]|[\u0430-\u044f]+|[a-z0-9]+(?:[._+/=:'][a-z0-9]+)*|[,.?!\u3001\u3002]"
)
_COMMON: dict[Language | None, str] = {
    None: "the is it i and to of my with but not on for when this that have was are from at be has",
    "es": "el la los las un una de del que y en con pero no se mi mis al por para es esta estan cuando tengo"
    " dice nunca sin ya muy desde todo todas hay solo despues porque aunque puedo puede sale salen lo error",
    "pt": "o os as um uma de do da dos das que e em com mas nao se meu minha ao por para esta estao quando"
    " tenho diz sem ja muito desde tudo todas so depois porque no na consigo ele fica foi erro",
    "de": "der die das den dem ein eine einem einer und ich nicht ist mit aber beim bei mein meine meiner"
    " meinem auf von nach seit wird wenn kein keine nur sich es zu im sind obwohl habe kann fehler startet",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_ALSO_ENGLISH = frozenset(["no", "as", "do", "so", "error", "die", "os", "e", "o", "im", "com", "sin"])
# Each traditional character that the glossary needs, followed by its simplified form.
_PAIRS = (
    "顯显記记憶忆體体內内夠够盡尽統统頁页檔档虛虚擬拟請请滿满載载佔占釋释閒闲專专間间盤盘獨独塊块張张雙双"
    "處处驅驱動动電电腦脑機机計计筆笔務务雲云蘋苹設设備备裝装構构掛挂喚唤頻频藍蓝斷断螢萤殺杀軟软馬马離离"
    "圖图純纯綠绿發发紅红點点聲声雜杂訊讯變变壞坏顏颜視视幀帧換换臉脸預预覽览復复繪绘畫画產产輸输來来結结"
    "終终後后沒没無无詞词採采樣样調调編编碼码訓训練练煉炼數数據据資资標标註注籤签觸触損损學学習习輪轮紀纪"
    "優优傳传潛潜緩缓亂乱繼继續续併并類类佈布進进參参權权陣阵狀状維维運运積积礎础檢检節节義义擴扩攜携懶懒"
    "啟启腳脚應应網网瀏浏彈弹臺台選选單单輯辑隊队誌志環环庫库組组賴赖倉仓儲储蓋盖譯译號号屬属製制夾夹錄录"
    "徑径稱称頭头漢汉語语毀毁為为壓压聯联線线連连時时牆墙國国陸陆鏡镜證证書书憑凭驗验鏈链開开絕绝訪访問问"
    "許许協协議议賬账帳帐戶户員员擁拥攔拦報报錯错誤误異异說说敗败潰溃閃闪過过關关閉闭著着響响極极別别頓顿"
    "幾几現现識识認认見见衝冲對对廢废爍烁舊旧長长級级讀读擊击遷迁貝贝刪删減减買买須须讓让試试尋寻創创決决"
    "會会僅仅雖虽儘尽從从當当與与總总隨随爾尔鐘钟麼么嗎吗謝谢這这個个還还並并裡里兩两執执錶表帶带匯汇"
)
_SIMPLIFIED = str.maketrans(_PAIRS[::2], _PAIRS[1::2])


def words_of(text: str, language: Language | None = None) -> list[str]:
    """In lower case, without accents, and in simplified characters where the language is Chinese."""
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    if language == "zh":
        text = text.translate(_SIMPLIFIED)
    return _WORD.compiled.findall(text)


def language_of(line: str) -> Language | None:
    """`None` for English, and for what the glossary does not know."""
    if not line.isascii():
        scripts: tuple[tuple[Pattern, Language], ...] = ((_KANA, "ja"), (_HAN, "zh"), (_CYRILLIC, "ru"))
        if language := next((language for script, language in scripts if script.search(line)), None):
            return language
        line = _ACCENTS.sub("", unicodedata.normalize("NFKD", line))
    words = set(line.lower().split())
    language = max(_COMMON_WORDS, key=lambda language: len(words & _COMMON_WORDS[language]))
    shared = words & _COMMON_WORDS[language]
    return language if len(shared) > 1 and shared - _ALSO_ENGLISH else None
