package python

// standardLibrary lists the top-level modules that come with Python.
const standardLibrary = "" +
	"abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb " +
	"binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections " +
	"colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes " +
	"curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno " +
	"faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass " +
	"gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io " +
	"ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math " +
	"mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers " +
	"opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib " +
	"poplib posix posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat " +
	"queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve " +
	"shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants " +
	"sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog " +
	"tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize " +
	"tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid " +
	"venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport " +
	"zlib zoneinfo"

// builtins lists the names that need no import, but for those of errors and warnings.
const builtins = "" +
	"BaseException BaseExceptionGroup Ellipsis Exception ExceptionGroup False GeneratorExit KeyboardInterrupt " +
	"None NotImplemented StopAsyncIteration StopIteration SystemExit True _ abs aiter all anext any ascii bin " +
	"bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr dict dir " +
	"divmod enumerate eval exec exit filter float format frozendict frozenset getattr globals hasattr hash help " +
	"hex id input int isinstance issubclass iter len license list locals map max memoryview min next object oct " +
	"open ord pow print property quit range repr reveal_type reversed round set setattr slice sorted staticmethod " +
	"str sum super tuple type vars zip"

// builtinErrors lists the errors that need no import, each without "Error".
const builtinErrors = "" +
	"Arithmetic Assertion Attribute BlockingIO BrokenPipe Buffer ChildProcess Connection ConnectionAborted " +
	"ConnectionRefused ConnectionReset EOF Environment FileExists FileNotFound FloatingPoint IO Import " +
	"Indentation Index Interrupted IsADirectory Key Lookup Memory ModuleNotFound Name NotADirectory " +
	"NotImplemented OS Overflow Permission ProcessLookup PythonFinalization Recursion Reference Runtime Syntax " +
	"System Tab Timeout Type UnboundLocal Unicode UnicodeDecode UnicodeEncode UnicodeTranslate Value Windows " +
	"ZeroDivision"
