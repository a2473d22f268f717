"""What an exit status means. Windows' names are those of its NTSTATUS list."""

import signal
import sys
from typing import NamedTuple

CONTROL_C_EXIT = 0xC000013A
WINDOWS_STATUSES = {
    0xC0000005: ("ACCESS_VIOLATION", "a native library crashed"),
    0xC0000006: ("IN_PAGE_ERROR", "a mapped file could not be read"),
    0xC0000017: ("NO_MEMORY", "RAM and the page file are full"),
    0xC000001D: ("ILLEGAL_INSTRUCTION", "the processor lacks an instruction that the program uses"),
    0xC000007B: ("INVALID_IMAGE_FORMAT", "a DLL is damaged or 32-bit"),
    0xC0000094: ("INTEGER_DIVIDE_BY_ZERO", "a native library crashed"),
    0xC00000FD: ("STACK_OVERFLOW", "a native library crashed"),
    0xC000012D: ("COMMITMENT_LIMIT", "the page file is too small"),
    0xC0000135: ("DLL_NOT_FOUND", "a DLL is missing"),
    0xC0000139: ("ENTRYPOINT_NOT_FOUND", "a DLL has the wrong version"),
    0xC0000142: ("DLL_INIT_FAILED", "a DLL failed to start"),
    0xC0000374: ("HEAP_CORRUPTION", "a native library crashed"),
    0xC0000409: ("STACK_BUFFER_OVERRUN", "a native library stopped the program on purpose"),
    CONTROL_C_EXIT: ("CONTROL_C_EXIT", "it was stopped with Ctrl+C, or its window was closed"),
}
CRASH_SIGNALS = {
    "SIGABRT": "a native library stopped the program on purpose",
    "SIGBUS": "shared memory may be full",
    "SIGFPE": "a native library crashed",
    "SIGILL": "the processor lacks an instruction that the program uses",
    "SIGKILL": "the system often does that when RAM runs out",
    "SIGSEGV": "a native library crashed",
}


class Exit(NamedTuple):
    status: int  # For fixbook to pass on.
    sentence: str  # For the user.
    launcher_words: str | None  # For the cases: what a launcher prints after a crash.


def read_exit(code: int, *, windows: bool = sys.platform == "win32") -> Exit:
    return _windows_exit(code % 2**32) if windows else _posix_exit(code)


def _windows_exit(code: int) -> Exit:
    signed = code - 2**32 if code >= 2**31 else code  # Python can only exit with a signed number.
    words = f"returned non-zero exit status {code}"
    if code in WINDOWS_STATUSES:
        name, meaning = WINDOWS_STATUSES[code]
        return Exit(signed, f"ended with status {code} (0x{code:08X}, {name}): {meaning}", words)
    if code >> 24 == 0xC0:
        return Exit(signed, f"crashed with status {code} (0x{code:08X})", words)
    return Exit(signed, f"failed with exit status {signed}", None)


def _posix_exit(code: int) -> Exit:
    number = -code if code < 0 else code - 128  # A shell adds 128 to the signal that ended its child.
    name = next((known.name for known in signal.Signals if known == number), f"signal {number}")
    words = f"died with <Signals.{name}: {number}>"
    if name in CRASH_SIGNALS:
        how = (
            f"was ended by {name}"
            if code < 0
            else f"failed with exit status {code}, a shell's code for {name}"
        )
        return Exit(128 + number, f"{how}: {CRASH_SIGNALS[name]}", words)
    if code < 0:
        return Exit(128 + number, f"was ended by {name}", words)
    return Exit(code, f"failed with exit status {code}", None)
