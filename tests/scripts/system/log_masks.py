import syslog

print(syslog.LOG_MASK(syslog.LOG_ERR), syslog.LOG_UPTO(syslog.LOG_INFO), syslog.LOG_LOCAL3)
print(syslog.setlogmask(syslog.LOG_MASK(syslog.LOG_EMERG)), syslog.setlogmask(0))
syslog.openlog("test", facility=syslog.LOG_USER)
syslog.syslog(syslog.LOG_DEBUG, "masked, so it goes nowhere")
for wrong in (1,), ("a\0",), ("a", "b"):
    try:
        syslog.syslog(*wrong)
    except (TypeError, ValueError) as error:
        print(type(error).__name__)
syslog.closelog()
