@echo off
rem Double-click this file to add voxlib to Praat's menus on Windows. start.py does the work.
setlocal
if not exist "%~dp0start.py" goto packed

rem Looking for a Python must not make Python's own installer download one.
set PYTHON_MANAGER_AUTOMATIC_INSTALL=false
rem Python 3.14 comes late, because it cannot align transcripts.
set found=
call :try py -3.13
call :try py -3.12
call :try py -3.11
call :try py -3.14
call :try python
call :try py -3
if not defined found goto missing

%found% "%~dp0start.py" install
set status=%errorlevel%
pause
exit /b %status%

:try
if defined found exit /b
%* -c "import sys; sys.exit(sys.hexversion < 0x030B0000)" >nul 2>&1
if "%errorlevel%"=="0" set found=%*
exit /b

:packed
echo The rest of voxlib is not beside this file. If this is a ZIP file, choose "Extract All" first.
pause
exit /b 2

:missing
echo voxlib needs Python, and none that is new enough was found on this computer.
echo Install Python 3.13 (64-bit) from https://www.python.org/downloads/windows/ and open this file again.
pause
exit /b 2
