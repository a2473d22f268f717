"""The doctor as files to hand to somebody who has no fixbook."""

from functools import cache

from fixbook.doctor.known import known_apps

SCRIPT_NAME = "fixbook_doctor.py"
BAT_NAME = "fixbook-doctor.bat"

# Paths stay inside quotes, and reach Python through variables, so that cmd never parses `&` or `)` in them.
# Explorer does not quote a dropped path that has `&` but no space: the script recovers it from cmdcmdline,
# and answers 3 so that `exit` stops cmd from running the rest of that path as a command.
_BAT_HEAD = r"""@echo off
rem fixbook doctor. Double-click this file in your app's folder, or drop the app's launcher on it.
rem It saves one report file beside itself. It changes nothing else and sends nothing.
setlocal DisableDelayedExpansion
set "DOCTOR_BAT=%~f0"
set "DOCTOR_DROPPED=%~f1"
setlocal EnableDelayedExpansion
set "DOCTOR_LINE=!cmdcmdline!"
setlocal DisableDelayedExpansion
set "PLACES=venv\Scripts .venv\Scripts python_embeded ..\python_embeded system\python ..\system\python"
set "PLACES=%PLACES% conda_env env env\Scripts python installer_files\env"
set "CHECK=import sys; sys.exit(sys.hexversion < 0x3080000)"
set "FOUND="
if defined DOCTOR_DROPPED set "BASE=%~dp1"
if defined DOCTOR_DROPPED for %%P in (%PLACES%) do call :try %%P\python.exe
set "BASE=%~dp0"
for %%P in (%PLACES%) do call :try %%P\python.exe
set "BASE="
for %%P in (py.exe python.exe python3.exe) do call :try %%P
if not defined FOUND (
    echo No working Python 3.8 or later was found, in this folder or on this computer.
    echo Move this file into your app's folder, beside the file that starts the app, and try again.
    echo If it is there already, the app's Python is missing or broken: say so where you ask for help.
    pause
    exit /b 1
)
set "LOAD=import os; text = open(os.environ['DOCTOR_BAT'], encoding='utf-8').read()"
"%FOUND%" -I -B -S -c "%LOAD%; exec(text.partition('# The script ' + 'follows.')[2])" --from-bat
set "STATUS=%errorlevel%"
pause
if "%STATUS%"=="3" exit 0
exit /b %STATUS%

:try
if defined FOUND exit /b
if defined BASE if not exist "%BASE%%1" exit /b
"%BASE%%1" -I -B -S -c "%CHECK%" >nul 2>&1
if "%errorlevel%"=="0" set "FOUND=%BASE%%1"
exit /b

# The script follows.
"""


@cache
def doctor_script() -> str:
    from fixbook.doctor.bundle import bundled

    apps = "".join(f"        {app!r},\n" for app in known_apps())
    known = f"def known_apps():\n    return [\n{apps}    ]\n"
    return bundled("fixbook.doctor.script.main", {"fixbook.doctor.known": known})


def doctor_bat() -> bytes:
    """A batch file that finds a Python and has it run the script, which is the rest of the file."""
    return (_BAT_HEAD + doctor_script()).replace("\n", "\r\n").encode("ascii")
