import grp
import os
import pwd
import socket

user, group = pwd.getpwuid(0), grp.getgrgid(0)
print(user.pw_name, pwd.getpwnam(user.pw_name) == user, user in pwd.getpwall())
print(group.gr_gid, grp.getgrnam(group.gr_name) == group, group in grp.getgrall())
print(0 in os.getgrouplist(user.pw_name, 0))
print(socket.getaddrinfo("127.0.0.1", 80, type=socket.SOCK_STREAM)[0][4])
for look_up in pwd.getpwnam, grp.getgrnam, socket.getservbyname, socket.getprotobyname:
    try:
        look_up("no such name")
    except (KeyError, OSError) as error:
        print(error)
