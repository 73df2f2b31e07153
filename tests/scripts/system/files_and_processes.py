import errno
import posix
import select
import time

folder = f"/tmp/pyvm-test-{posix.urandom(8).hex()}"
posix.mkdir(folder, 0o700)
posix.chdir(folder)

descriptor = posix.open("data", posix.O_RDWR | posix.O_CREAT, 0o600)
print(posix.writev(descriptor, [b"ab", bytearray(b"cd")]), posix.pread(descriptor, 9, 1))
print(posix.get_inheritable(descriptor), posix.fstat(descriptor).st_size)
posix.close(descriptor)
posix.symlink("data", "link")
posix.utime("data", ns=(1, 1_500_000_000))
print(posix.stat("link").st_mtime, posix.readlink(b"link"), sorted(posix.listdir()))
print(sorted((entry.path, entry.is_file(), entry.is_symlink()) for entry in posix.scandir()))
for action in (lambda: posix.rename("none", "other"), lambda: posix.stat(1.5)):
    try:
        action()
    except (OSError, TypeError) as error:
        print(type(error).__name__, error)
for name in posix.listdir():
    posix.unlink(name)
posix.rmdir(folder)
print([posix._path_normpath(path) for path in ("//a/./b/../c/", "../a/../..", "/..", "", b"a//b")])

reader, writer = posix.pipe()
poller = select.poll()
poller.register(reader, select.POLLIN)
print(poller.poll(0), select.select([reader], [], [], 0))
posix.register_at_fork(after_in_child=lambda: posix.write(writer, b"forked"))
child = posix.fork()
if child == 0:
    posix._exit(7)
print(posix.waitstatus_to_exitcode(posix.waitpid(child, 0)[1]))
print(poller.poll() == [(reader, select.POLLIN)], posix.read(reader, 99))

print(errno.errorcode[errno.ENOENT], time.gmtime(10**9))
print(time.strftime("%Y-%m-%d é %H:%M", time.gmtime(0)), time.asctime(time.gmtime(0)))
