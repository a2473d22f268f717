"""Whether a text reports a fault in these apps at all."""

import re

from fixbook_kb.diagnosis.model import Fault, Subject
from fixbook_kb.logs.errors.recognise import EXCEPTION
from fixbook_kb.logs.model import Reading, Role
from fixbook_kb.logs.patterns import Pattern

# Words that hardly any other field uses.
_OUR_FIELD = Pattern(
    r"torch|\blora|safetensors|comfy|diffus|sdxl|\bsd ?(?:1\.5|3|webui)|\bvae\b|controlnet"
    r"|txt2img|img2img|inpaint|gradio|xformers|transformers|hugging ?face|rocm|zluda|sampler|webui|\bckpt"
    r"|gguf|kohya|dreambooth|custom.node|civitai|bitsandbytes|onnx|triton|insightface|\bunet|\blatent"
    r"|directml|fooocus|onetrainer|simpletuner|swarmui|invokeai|ai.toolkit|fluxgym|pinokio"
    r"|stability ?matrix|a1111",
    re.ASCII,
)
# Words that fit it, where nothing speaks of another program.
_NEAR_OUR_FIELD = Pattern(
    r"cuda|vram|nvidia|upscal|\b(?:nodes?|workflows?|extensions?|plugins?|scripts?|add-?ons?|models?|checkpoints?|train\w*"
    r"|generat\w+|images?|pictures?|videos?|gpus?|caption\w*|datasets?|epochs?|python\w*|pip|venv"
    r"|requirements|masks?|flux|wan|qwen|manager|forge|sd|ui|gui|frontend|subgraphs?|queue|render\w*"
    r"|embeddings?|\w+\.(?:py|toml))\b|节点|節點|工作流|插件|模型|训练|訓練|生成|图|圖|显存|ノード|学習|モデル|노드"
    r"|학습|модел|генерац|нод[аыу]",
    re.ASCII,
)
_WHOLE_PATH = Pattern(r'file "(?:[a-z]:)?[\\/](?![^"\n]*(?:-packages|[\\/]lib[\\/]))')
_ANY_PYTHON = Pattern(r"\.py\b|\bpython\w*|\bvenv\b|\bscripts\b")
_OTHER_PROGRAMS = Pattern(
    r"npm (?:err|error|warn)|node_modules|node:internal|\b(?:yarn|pnpm|webpack|vite|eslint|next\.js|react"
    r"|angular|eaddrinuse|enoent|enospc|eacces|econnrefused|django|flask|celery|airflow|ansible|scrapy|odoo"
    r"|jenkins|postgres\w*|psql|psycopg2?|mysql\w*|mariadb|mongo\w*|redis|sqlstate|elasticsearch|kafka"
    r"|hadoop|hdfs|spark|nginx|apache2?|httpd|tomcat|gradle|maven|kubectl|kubelet|terraform|helm|wordpress"
    r"|laravel|php|composer|rails|bundler|xcodebuild|cocoapods|flutter|android|unity|unreal|minecraft|steam"
    r"|excel|outlook|powerpoint|photoshop|printer|bluetooth|wi-?fi|iphone|goroutine|home ?assistant|tsc"
    r"|dpkg|blender|games?|premiere|davinci|obs|vs ?code|(?:chrome|firefox|browser) (?:extension|add-?on))\b"
    r"|\bjavax?\.\w+\.|\.(?:java|kt|scala|rb|php|go|tsx?|jsx):\d|\bora-\d{5}|error\[e\d{4}\]"
    r"|error (?:ts|cs)\d{4}|error \d{4} \(\w{5}\)|could not extend file|pg_wal|cargo build",
    re.ASCII,
)
_COMPLAINT = Pattern(
    r"n['’]t\b|\b(?:segfaults?|over and over|each (?:start|time)|every time|not|no|none|nothing|nowhere"
    r"|never|cannot|cant|wont|doesnt|dont|didnt|isnt|unable|without|errors?|fail\w*|crash\w*|broke\w*"
    r"|breaks?|bug\w*|problems?|issues?|troubles?|wrong\w*|incorrect\w*|bad\w*|stuck|hang\w*|hung|freez\w*"
    r"|froze\w*|stop\w*|clos(?:es|ed|ing)|exits?|quits?|dies|died|killed|missing|gone|disappear\w*"
    r"|vanish\w*|lost|loses?|slow\w*|forever|lag\w*|black|blank|empty|gr[ae]y|nois[ey]|blurry|garbage"
    r"|distort\w*|artifacts?|glitch\w*|weird|strange|odd|corrupt\w*|worse|ruin\w*|ignor\w*|instead|although"
    r"|though|but|only|still|keeps?|suddenly|sudden|anymore|since|exception|traceback|oom|out of (?:memory"
    r"|v?ram)|nan|red|refus\w*|reject\w*|complain\w*|conflicts?|mismatch\w*|incompatible|unusable|invalid"
    r"|undefined|duplicat\w*|disconnect\w*|reconnecting|loops?|endless\w*|leaks?|too|throws?|raises?"
    r"|warning|times? out|timeout|drops?|identical|unchanged|washed|overlap\w*|resets?|reverts?|stays?"
    r"|takes? (?:\w+ )?(?:hours|ages|[\d-]+ (?:minutes|hours))|pauses?|useless|messed"
    r"|unrelated|unexpected\w*|(?:when(?:ever)?|if|after) i\b(?=[^?.]{0,200}(?:\.|$))"
    r"|even (?:when|with|if|after)|whatever|nicht|kein\w*|fehler\w*|erreur|pas|não|erro|falla|errore|non)\b"
    r"|错|錯|失败|失敗|无法|無法|不|没|沒|崩|卡|黑|红|慢|闪退|问题|問題|异常|消失|冲突|失效|变成|[时后後][，,].{0,20}会|エラー|ない|ません|できず"
    r"|오류|에러|안 |않|ошибк|\Wне |вылет",
    re.ASCII,
)
_REQUEST = Pattern(
    r"^\W*feature\W*:|\btypo in\b|feature (?:request|suggestion|idea)|\[(?:feature|feat|request|enhancement"
    r"|suggestion)|^\W*(?:suggestion|idea)\b|would (?:be|it be) (?:\w+ )?(?:nice|great|good|cool|helpful"
    r"|useful|awesome|possible|handy|amazing)|(?:please|pls|could you|can you|can we|could we"
    r"|would you)(?: please| consider)? (?:add|support|implement|include|provide|have|get|make)(?:ing)?\b"
    r"|\bi(?: would|['’]d)(?: really)? (?:love|like) (?:to (?:see|have|request|suggest|propose)|an?"
    r"|it if)\b|\bi wish\b|any plans?\b|are there plans|do you plan|is it planned|when will|\badd support\b"
    r"|\broadmap\b|希望(?:能|可以|增加|添加|支持)|建议(?:增加|添加|支持)|能否(?:增加|添加|支持)|功能请求",
    re.ASCII | re.MULTILINE,
)
_THANKS = Pattern(
    r"\b(?:works?|working|runs?|running) (?:\w+ )?(?:great|fine|perfectly|well|now|flawlessly)\W*$"
    r"|just want(?:ed)? to (?:say|thank)|\bno (?:problems?|issues?|errors?|complaints?)(?: at all"
    r"| so far)?\W*$|^\W*(?:thanks|thank you)\b|keep up the|error is gone",
    re.ASCII,
)
# What a request or thanks must also have, to count as a report.
_PLAIN_FAILURE = Pattern(
    r"\b(?:fail(?:s|ed)|crash(?:es|ed)|broke|broken|no longer|stopped working|(?:an|this|the) error)\b"
    r"|(?:n['’]t|not) (?:work|start|load|run)|报错|失败",
    re.ASCII,
)
_WENT_WELL = Pattern(
    r"^(?:to see the gui go to|\W*running on local url|startup time:|prompt executed in|model saved"
    r"|model loaded in|app started successful|invoke running on|training (?:has )?(?:finished|complete))",
    re.IGNORECASE,
)
_SHORTEST_WHOLE_LOG = 4


def subject_of(reading: Reading, faults: list[Fault], app: str | None) -> Subject:
    text, prose = reading.text.lower(), reading.prose.lower()
    has_addon = any(addon.part != "guessed" for fault in faults for addon in fault.addons)
    is_ours = bool(app or has_addon or faults[0].node or _OUR_FIELD.search(text))
    if not is_ours and _OTHER_PROGRAMS.search(text) and "train" not in prose:
        return "foreign"
    complains = bool(prose and _COMPLAINT.search(prose))
    if not complains and _went_well(reading, faults):
        return "healthy"
    root = reading.root if reading.root and reading.root.role is not Role.WARNING else None
    is_raised = reading.cut_short or bool(root and EXCEPTION.match(root.text))
    if prose and not is_raised and _asks_or_thanks(prose):
        return "request"
    # People who quote a warning and write about it take it for a fault.
    has_failed = (
        is_raised or root is not None or bool(prose and reading.root) or any(fault.stage for fault in faults)
    )
    has_failed = has_failed or faults[0].error is not None
    # Some messages read like routine output, and some people's words do too.
    is_short = len(reading.lines) < _SHORTEST_WHOLE_LOG
    if not (has_failed or complains or (is_short and not reading.root and _COMPLAINT.search(text))):
        return "unclear"
    is_pythons = faults[0].raised_in is None and (is_raised or _is_pythons_message(root.text if root else ""))
    # Every traceback has `.py` in it. One whose whole paths show no app of ours is some other program's.
    words = _ANY_PYTHON.sub("", text) if _WHOLE_PATH.search(text) else text
    return "fault" if is_ours or is_pythons or _NEAR_OUR_FIELD.search(words) else "unclear"


def _is_pythons_message(error: str) -> bool:
    return any(
        words in error
        for words in (
            "has no attribute",
            "unexpected keyword",
            "cannot import name",
            "shapes cannot be",
            "tensor",
        )
    )


def _asks_or_thanks(prose: str) -> bool:
    if "feature request" in prose[:40]:
        return True
    return bool(
        _REQUEST.search(prose) or _THANKS.match(prose) or _is_content(prose)
    ) and not _PLAIN_FAILURE.search(prose)


def _is_content(prose: str) -> bool:
    """Somebody who ends with "it works fine" and has no other complaint."""
    return bool(_THANKS.search(prose)) and not _COMPLAINT.search(_THANKS.sub("", prose))


def _went_well(reading: Reading, faults: list[Fault]) -> bool:
    """The program got to where it should, nothing was raised, and nothing failed after that."""
    ends = [(line.file, line.number) for line in reading.lines if _WENT_WELL.match(line.text)]
    if (
        not ends
        or len(reading.lines) < _SHORTEST_WHOLE_LOG
        or reading.cut_short
        or any(fault.stage for fault in faults)
    ):
        return False
    return all(
        error.role is Role.WARNING
        or (not EXCEPTION.match(error.text) and error.line < _first_end(ends, error.file))
        for error in reading.errors
    )


def _first_end(ends: list[tuple[str | None, int]], file: str | None) -> int:
    return min((number for name, number in ends if name == file), default=0)
