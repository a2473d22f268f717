"""`python -m torch.utils.collect_env`, and the copy of it in the web UI's system info."""

from fixbook_kb.environment.readers.reader import Reader, Statement

READER = Reader(
    markers=("Is debug build",),
    statements=(
        Statement("PyTorch version: ", r" ?<torch> Is debug build"),
        Statement("CUDA used to build PyTorch", r" ?: <torch_cuda>", {"torch_build": "cuda"}),
        Statement("ROCM used to build PyTorch", r" ?: <hip>", {"torch_build": "rocm"}),
        Statement(
            "CUDA used to build PyTorch",
            r": None ROCM used to build PyTorch: N/A OS: (?!mac)[\s\S]{0,600}?Is CUDA available: False"
            r"(?![\s\S]{0,400}XPU available: True)",
            {"torch_build": "cpu"},
            hint=True,
        ),
        Statement("used to build PyTorch", r" ?: \S+ OS: <os>"),
        Statement("Python platform", r" ?: <os>"),
        Statement("CUDA_MODULE_LOADING set to", r" ?: LAZY", {"env.CUDA_MODULE_LOADING": "LAZY"}),
        Statement("CUDA_MODULE_LOADING set to", r" ?: EAGER", {"env.CUDA_MODULE_LOADING": "EAGER"}),
        Statement("GPU models and configuration", r" ?: (?!GPU)(?=<card>)(?:[^\n]{0,80}?\(<gfx>)?"),
        Statement("Nvidia driver version", r" ?: <driver>"),
        Statement("HIP runtime version", r" ?: <hip>"),
        Statement('"torch_version"', r': "<torch>"'),
        Statement('"cuda_compiled_version"', r': "<torch_cuda>"', {"torch_build": "cuda"}),
        Statement('"hip_compiled_version"', r': "<hip>', {"torch_build": "rocm"}),
        Statement('"cuda_module_loading"', r': "LAZY"', {"env.CUDA_MODULE_LOADING": "LAZY"}),
        Statement('"nvidia_driver_version"', r': "<driver>'),
        Statement('"nvidia_gpu_models"', r': "(?!GPU)(?=<card>)(?:[^\n]{0,80}?\(<gfx>)?'),
    ),
)
