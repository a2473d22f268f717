"""What programs and people say, in lower case. These are plain phrases, which need no compiling."""


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase for line in text.strip().splitlines() for phrase in line.strip().split("|"))


def holds(lowered: str, phrases: tuple[str, ...]) -> bool:
    for phrase in phrases:  # noqa: SIM110 - twice as fast as any(), and this is the hot loop.
        if phrase in lowered:
            return True
    return False


# Printed by healthy installations too.
NOISE = _phrases(
    """
    unable to register cu|tf-trt warning|computation placer already|could not load dynamic library 'libnvinfer
    could not load dynamic library 'cudart|tensorflow installation not found
    could not find cuda drivers on your|a matching triton is not available
    error caught was: no module named 'triton'|triton not found|pip's dependency resolver does not
    , but you have|which is not installed.|no names found, cannot describe|no module 'xformers'
    destroy_process_group() was not called|redirects are currently not supported|amdgpu.ids: no such file
    xformers can't load c++|unable to import torch, pre-compiling|'unavailable_reason':|_call_connection_lost
    fontconfig error|failed to create model quickly|skipping import of cpp extensions
    the client socket has failed to connect to|couldn't find ffmpeg|is not installed!
    cannot connect to comfyregistry|error: [winerror 10054]|the following directories listed in your path
    the following values were not passed|no target revision found|no opengl_accelerate module
    """
)

# Say only that something else failed.
WRAPPERS = _phrases(
    """
    calledprocesserror|childfailederror|non-zero exit status|exited with code|failed (exitcode
    processraisedexception|terminated with the following error|because of the following error
    subprocess-exited-with-error|did not run successfully|error code: |exit code: |metadata-generation-failed
    error running command|runtimeerror: couldn't install|runtimeerror: couldn't clone
    runtimeerror: couldn't fetch|runtimeerror: couldn't checkout|error completing request
    exception in asgi application|exception in thread|error occurred when executing|failed with code
    failed with exit code|failed with return code|non-zero return code|stable diffusion model failed to load
    error: exception:|error loading script|error running preload|error calling:|error running install.py
    exited unexpectedly|failed building wheel|could not build wheels|failed to build|encountered error while
    encountered errors while|error during sampling|in dataloader worker process|signalexception|systemexit
    keyboardinterrupt|training failed|task failed|exception in callback|launch unsuccessful
    task exception was never retrieved|unhandled errors in a taskgroup|exits with return code
    error(s) found above|terminate called after throwing|failed to validate prompt
    prompt outputs failed validation|import failed)|prestartup failed)|error generated when
    errors generated when|exception importing|command errored out|failures:|root cause (first|.py failed
    closing signal|comfyui errored|see above for output|legacy-install-failure|error handling request
    update failed|connection closed by peer|prompt execution failed|due to a network error
    (exit status |exited with status|exited with return code|output will be ignored
    """
)

# The process died, and this is all that it says.
CRASHES = _phrases(
    """
    segmentation fault|core dumped|access violation|bus error|illegal instruction|illegal hardware instruction
    sigkill|sigsegv|sigabrt|sigill|0xc0000|32212|-107374|fatal python error|windows fatal exception
    quit unexpectedly|has stopped working|abort trap|zsh: killed|zsh: abort|killed: 9|non-unwinding panic
    exit code 137|exitcode: -9|exitcode  : -9|segfault at |code=dumped|code=killed|oomkilled
    general protection fault|trap invalid opcode|invoked oom-killer|gpu reset begin|device wedged
    """
)

# Nothing goes on after these, so they rank with exceptions.
FATAL = _phrases(
    """
    cuda error|hip error|cudnn error|cufft error|cusolver error|rocblas error|miopen(hip): error|miopen error
    llvm error|omp: error|nccl error|hiperror|cublas_status_|cudnn_status_|ur_result_error|hsa_status_error
    memory access fault|panicked at|error: argument |error: unrecognized arguments
    error: the following arguments|could not find a version that satisfies|no matching distribution found
    could not install packages due to|error: cannot install|is not a supported wheel
    requires a different python|or greater is required|externally-managed-environment
    could not open requirements file|do not match the hashes|no solution found when
    error while finding module spec|can't open file|error while loading shared libraries|symbol lookup error
    fatal: kernel|what():|failed assertion|: fatal error|error response from daemon|can't find rust compiler
    cargo, the rust package manager|size mismatch for|no python at|the procedure entry point|: assertion `
    : assertion '|terminating app due to|gpu hang|hw exception by gpu|cl_out_of_resources
    out of memory: kill|page fault (src_id|timeout, signaled seq|nvrm: xid|fallen off the bus
    mes failed to respond|kernel null pointer|kernel panic -|ptxas fatal
    """
)

# A compiler failed. What it said is on another line.
BUILD_FAILED = _phrases(
    "hiprtc_error_compilation|code object build failed|ld returned 1|ninja: build stopped"
)

# Messages of Python, PyTorch and the systems, which people also quote without their exception's name.
MESSAGES = _phrases(
    """
    no module named|dll load failed|cannot import name|has no attribute|unexpected keyword argument
    invalid syntax|object is not|is not iterable|is not defined|index out of range|expecting value: line
    undefined symbol|cuda out of memory|hip out of memory|mps backend out of memory|allocation on device
    not enough memory|could not allocate tensor|no kernel image|torch not compiled with
    torch is not able to use gpu|found no nvidia driver|no cuda gpus are available|no hip gpus are available
    no operator found for|expected all tensors|shapes cannot be multiplied|must match the size of
    not implemented for|expected scalar type|is not currently implemented|does not require grad
    should be the same|error while deserializing|weights only load failed|failed reading zip archive
    invalid load key|nans was produced|no data found|is not recognized as|not an internal or external
    command not found|no such file or directory|bad interpreter|permission denied|access is denied
    the system cannot find|no space left on device|the paging file is too small|could not find module
    module could not be found|entry point not found|.dll is missing|.dll was not found|python was not found
    cannot open shared object|[winerror|[errno|certificate_verify_failed|connection errored out
    address already in use|dubious ownership|value not in list|cannot access gated repo|invalid device
    smaller than min of|bigger than max of
    failed to pass|failed to load zluda|driver/library version mismatch|nvidia-smi has failed
    device-side assert|cannot find a working triton|running scripts is disabled|syntax error near
    couldn't launch python|not enough values to unpack|too many values to unpack|required positional argument
    codec can't|os error|is not callable|is not subscriptable|with cuda capability sm_|only supports ampere
    doesn't have nccl|max retries exceeded|would be overwritten by|filename too long|can't run without
    no checkpoints found|cannot copy out of meta|cannot allocate memory|can't allocate memory
    failed to convert an input|required input is missing|return type mismatch|prompt has no outputs
    cannot connect to host|getaddrinfo failed|cannot execute because|undefined reference to|: error:
    不是内部或外部命令|不是內部或外部命令|找不到指定的|拒绝访问|页面文件太小
    内部コマンドまたは外部コマンド|指定されたモジュール|指定されたパス|내부 또는 외부 명령|찾을 수 없습니다
    не является внутренней|не удается найти|не найден указанный|отказано в доступе
    ist entweder falsch geschrieben|kann den angegebenen|wurde nicht gefunden|zugriff verweigert
    n'est pas reconnu en tant|est introuvable|no se reconoce como|no puede encontrar|não é reconhecido como
    não pode encontrar|non è riconosciuto come|无法将|未找到命令
    """
)

# Words of failure, for everything else.
FAILURES = _phrases(
    """
    failed|failure|could not|couldn't|cannot |can't |can not |unable to|not found|was not|is missing
    are missing|does not exist|doesn't exist|not supported|unsupported|not compatible|invalid |incompatible
    denied|refused|timed out|out of memory|corrupt|mismatch|not installed|not available|not detected
    not implemented|not allowed|problem was encountered|problem:|error occurred|unexpected |an error
    does not support|doesn't support|crashed|must be|too old|too long|too large|too small|doesn't have
    does not have|missing |not enough|not a valid|encountered error|due to error|due to an error|server error
    client error|aborted|abort at|error while|error loading|found 0 images| 0 train images|loss=nan|loss: nan
    unrecogni|is not loaded|not able to|no valid |no such |too many |not responding
    not permitted|not recognized|no longer supported|is required|错误|失败|无法|錯誤|失敗|無法|エラー|ошибка
    не удалось|fehler|erreur|오류
    """
)

# The program says that it carries on.
CARRYING_ON = _phrases(
    """
    skipping|skipped|falling back|fall back|fallback|will retry|retrying|ignor|proceeding|processing without
    will be disabled|will not be|won't be|disabling|continuing|will continue|that is ok|optional|deprecat
    instead|using default|may not|might not|may be|might be|if you|reduced feature
    """
)

# Follow a traceback that was caught.
CAUGHT_BEFORE = _phrases("module for custom nodes|failed to execute startup-script")
# Come before a traceback that is caught.
CAUGHT_NEXT = _phrases(
    """
    exception ignored|--- logging error|error loading script|error running preload|_call_connection_lost
    error running install.py|could not load bitsandbytes native library|error calling:
    """
)

_STEMS = _phrases(
    """
    rror|xception|fail|warn|not|no |n't|unable|fatal|fault|invalid|kill|abort|denied|missing|exit|memory
    mismatch|panic|expect|corrupt|too |terminat|illegal|must|undefined|problem|assertion|require
    """
)
# A line that holds none of these can hold none of the phrases above, and is not looked at further.
ALARMS = _STEMS + tuple(
    phrase
    for phrase in (
        NOISE + WRAPPERS + CRASHES + FATAL + BUILD_FAILED + MESSAGES + FAILURES + CAUGHT_BEFORE + CAUGHT_NEXT
    )
    if phrase.isascii() and not holds(phrase, _STEMS)
)

# Whatever failed before one of these did not stop the program.
STARTED = _phrases(
    "to see the gui go to|running on local url|import times for custom nodes|starting server|startup time:"
    "|got prompt"
)

# How the later lines of a long message begin.
CUDA_ADVICE = _phrases(
    "cuda kernel errors|hip kernel errors|for debugging consider|compile with `|search for `"
)
FOLLOW_UPS = CUDA_ADVICE + _phrases(
    """
    size mismatch for|not yet implemented|not implemented|called `|missing key(s)|please |unexpected key(s)
    if |make sure|this |see |try |note that|hint|you |to |check |for more|command:|error code:|the |`
    operable program|consider |it |either |- |(|original error|last error|omp: hint
    """
)

# How ordinary program output begins, besides "Loading" and its like.
ROUTINE = _phrases(
    """
    already up|requested to|got prompt|prompt executed|press any|press enter|to create a public|to see the gui
    venv "|python 3.|version:|commit hash|total vram|set vram|device:|model weight|found |fetch |model_type
    loaded|requirement already|successfully|installed |resolved |audited |downloaded |note:|usage:|[notice]
    you are using|prepare |enable |use |load |number of|override steps|bucket |epoch |import |from |steps:
    def |export |return|checkpoint files will|microsoft windows [|(c) |copyright|update succeeded|model loaded
    to enable |to continue,|cuda setup|cuda_setup|vae |clip/|pytorch version|xformers version|prestartup times
    import times|set |active code|tips:|at line:|rock module|copy-and-paste|packages in environment|hsa system
    the following values|docker |command '[|请按任意键|請按任意鍵|続行するには|для продолжения|drücken sie
    appuyez sur|presione una|pressione qualquer
    """
)

# Words that programs do not use.
PERSONAL = frozenset(
    """
    i i'm im i've ive i'd i'll my me mine anyone anybody somebody someone thanks thx pls plz hi hello hey
    idk ideas idea clue dont doesnt cant wont didnt isnt whats guys why gives says keeps happens yesterday
    reinstalled appreciated weird worked ich mein meine mir mich bekomme danke hallo je j'ai merci bonjour
    tengo ayuda hola gracias estoy meu minha estou obrigado ciao grazie mio я меня мне мой моя помогите
    подскажите спасибо почему
    """.split()  # noqa: SIM905
)
PERSONAL_IN_CJK = _phrases(
    "我|吗|嗎|怎么|怎麼|请问|請問|咋|呢|求助|大佬|报错|報錯|提示|ですか|ますか|教えて|私|나요|어요|까요"
)

# Words of people who tell what a program does, and seldom of the program.
NARRATION = frozenset(
    """
    fails crashes crashing crashed throws stops ends hangs works working won't shows complains tried trying
    causes causing today then now every just anymore always again same never here help stuck
    """.split()  # noqa: SIM905
)

FUNCTION_WORDS = frozenset(
    """
    the a an and but or so it it's its is are was were be been this that these with when after before then
    to of on in at for from not no only just still also even every any all same how what where which do does
    did has have had get can will up out now since because than too again
    """.split()  # noqa: SIM905
)

# The headings and filler of issue forms, without their marks.
BOILERPLATE = frozenset(
    _phrases(
        """
        no response|what happened|what did you expect would happen|what should have happened
        relevant log output|generate and upload debug_report.log|describe the bug|describe the problem
        describe the issue|to reproduce|reproduction|steps to reproduce|steps to reproduce the problem
        expected behavior|expected behaviour|actual behavior|debug logs|logs|console logs|full console log
        additional information|additional context|other|checklist|sysinfo|system info|screenshots
        custom node testing|your question|issue description|what browsers do you use to access the ui
        is there an existing issue for this|who can help|information|version platform description
        acknowledgements|commit where the problem happens|command line arguments|list of extensions
        what platforms do you use to access the ui|error details|stack trace|description|comfyui error report
        attached workflow|system information|devices|problem description|environment
        console output|operating system|error message|error log|error logs|summary
        please add any additional context or steps to reproduce the error here
        workflow too large. please manually upload the workflow from local file system
        """
    )
)
