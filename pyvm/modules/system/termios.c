/* The termios module: the settings of terminals. */
#include <limits.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "pyvm/modules/system/calls.h"
#include "pyvm/objects/exceptions/details.h"

/* The items of the list that stands for a terminal's settings. */
enum {
    INPUT_MODES,
    OUTPUT_MODES,
    CONTROL_MODES,
    LOCAL_MODES,
    INPUT_SPEED,
    OUTPUT_SPEED,
    CHARACTERS,
    SETTING_COUNT
};

static Type *termios_error;

static Value none_or_error(int status) {
    return status == -1 ? raise_errno_as(termios_error) : NONE;
}

static Value termios_tcgetattr(Value module, const Arg *args) {
    struct termios settings = {0};
    if (!none_or_error(tcgetattr(INT(0), &settings))) return FAILURE;
    OWNED Value characters = list_new(NCCS);
    for (int i = 0; characters && i < NCCS; i++) {
        bool is_count = !(settings.c_lflag & ICANON) && (i == VMIN || i == VTIME);
        if (!list_append_steal(characters, is_count ? small_int(settings.c_cc[i])
                                                    : bytes_from(&settings.c_cc[i], 1)))
            return FAILURE;
    }
    return value_build("[uuuuuuV]", (uint64_t)settings.c_iflag, (uint64_t)settings.c_oflag,
                       (uint64_t)settings.c_cflag, (uint64_t)settings.c_lflag,
                       (uint64_t)cfgetispeed(&settings), (uint64_t)cfgetospeed(&settings),
                       take(&characters));
}

static bool read_characters(Value list, cc_t *characters) {
    if (!is_list(list) || list_length(list) != NCCS)
        return raise_error(TypeError, "tcsetattr: attributes[6] must be %d element list", NCCS);
    for (int i = 0; i < NCCS; i++) {
        Value item = list_peek(list, i);
        int64_t number;
        if (is_bytes(item) && as_bytes(item)->length == 1)
            number = as_bytes(item)->data[0];
        else if (!is_int(item))
            return raise_error(TypeError,
                               "tcsetattr: elements of attributes must be characters or integers");
        else if (!value_to_int64(item, &number))
            return false;
        characters[i] = (cc_t)number;
    }
    return true;
}

/* Fields that the list does not have keep their present values. */
static Value termios_tcsetattr(Value module, const Arg *args) {
    if (!is_list(args[2].value) || list_length(args[2].value) != SETTING_COUNT)
        return raise_error(TypeError, "tcsetattr, arg 3: must be 7 element list");
    OWNED Value items = tuple_from_array(as_list(args[2].value)->items, SETTING_COUNT);
    struct termios settings;
    int64_t numbers[CHARACTERS];
    if (!items || !none_or_error(tcgetattr(INT(0), &settings))) return FAILURE;
    for (int i = 0; i < CHARACTERS; i++)
        if (!value_to_int64(tuple_peek(items, i), &numbers[i])) return FAILURE;
    settings.c_iflag = (tcflag_t)numbers[INPUT_MODES];
    settings.c_oflag = (tcflag_t)numbers[OUTPUT_MODES];
    settings.c_cflag = (tcflag_t)numbers[CONTROL_MODES];
    settings.c_lflag = (tcflag_t)numbers[LOCAL_MODES];
    return none_or_failure(read_characters(tuple_peek(items, CHARACTERS), settings.c_cc) &&
                           none_or_error(cfsetispeed(&settings, (speed_t)numbers[INPUT_SPEED])) &&
                           none_or_error(cfsetospeed(&settings, (speed_t)numbers[OUTPUT_SPEED])) &&
                           none_or_error(UNLOCKED(tcsetattr(INT(0), INT(1), &settings))));
}

static Value termios_tcgetwinsize(Value module, const Arg *args) {
    struct winsize size;
    return none_or_error(ioctl(INT(0), TIOCGWINSZ, &size))
               ? value_build("ii", size.ws_row, size.ws_col)
               : FAILURE;
}

static Value termios_tcsetwinsize(Value module, const Arg *args) {
    OWNED Value pair =
        value_is_sequence(args[1].value) ? tuple_from_iterable(args[1].value) : EMPTY_TUPLE;
    int64_t rows, columns;
    struct winsize size;
    if (pair && tuple_length(pair) != 2)
        return raise_error(TypeError, "tcsetwinsize, arg 2: must be a two-item sequence");
    if (!pair || !value_to_int64(tuple_peek(pair, 0), &rows) ||
        !value_to_int64(tuple_peek(pair, 1), &columns) ||
        !none_or_error(ioctl(INT(0), TIOCGWINSZ, &size)))
        return FAILURE;
    if ((uint64_t)rows > USHRT_MAX || (uint64_t)columns > USHRT_MAX)
        return raise_error(OverflowError, "winsize value(s) out of range.");
    size.ws_row = (unsigned short)rows;
    size.ws_col = (unsigned short)columns;
    return none_or_error(ioctl(INT(0), TIOCSWINSZ, &size));
}

#define ONE_LINERS(X)                                                                              \
    X(tcsendbreak, "(fd: fd, duration: int32, /)",                                                 \
      none_or_error(UNLOCKED(tcsendbreak(INT(0), INT(1)))), "Send a break.")                       \
    X(tcdrain, "(fd: fd, /)", none_or_error(UNLOCKED(tcdrain(INT(0)))),                            \
      "Wait until all output has been sent.")                                                      \
    X(tcflush, "(fd: fd, queue: int32, /)", none_or_error(UNLOCKED(tcflush(INT(0), INT(1)))),      \
      "Discard pending input, output or both.")                                                    \
    X(tcflow, "(fd: fd, action: int32, /)", none_or_error(UNLOCKED(tcflow(INT(0), INT(1)))),       \
      "Suspend or resume input or output.")

ONE_LINERS(ONE_LINE_BODY)

static const NativeDef functions[] = {
    {"tcgetattr(fd: fd, /)", termios_tcgetattr,
     "Return [iflag, oflag, cflag, lflag, ispeed, ospeed, cc]."},
    {"tcsetattr(fd: fd, when: int32, attributes, /)", termios_tcsetattr,
     "Apply settings in the form that tcgetattr() returns."},
    {"tcgetwinsize(fd: fd, /)", termios_tcgetwinsize, "Return a terminal's rows and columns."},
    {"tcsetwinsize(fd: fd, winsize, /)", termios_tcsetwinsize,
     "Set a terminal's rows and columns."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(B0),
    INT_CONSTANT(B1000000),
    INT_CONSTANT(B110),
    INT_CONSTANT(B115200),
    INT_CONSTANT(B1152000),
    INT_CONSTANT(B1200),
    INT_CONSTANT(B134),
    INT_CONSTANT(B150),
    INT_CONSTANT(B1500000),
    INT_CONSTANT(B1800),
    INT_CONSTANT(B19200),
    INT_CONSTANT(B200),
    INT_CONSTANT(B2000000),
    INT_CONSTANT(B230400),
    INT_CONSTANT(B2400),
    INT_CONSTANT(B2500000),
    INT_CONSTANT(B300),
    INT_CONSTANT(B3000000),
    INT_CONSTANT(B3500000),
    INT_CONSTANT(B38400),
    INT_CONSTANT(B4000000),
    INT_CONSTANT(B460800),
    INT_CONSTANT(B4800),
    INT_CONSTANT(B50),
    INT_CONSTANT(B500000),
    INT_CONSTANT(B57600),
    INT_CONSTANT(B576000),
    INT_CONSTANT(B600),
    INT_CONSTANT(B75),
    INT_CONSTANT(B921600),
    INT_CONSTANT(B9600),
    INT_CONSTANT(BRKINT),
    INT_CONSTANT(BS0),
    INT_CONSTANT(BS1),
    INT_CONSTANT(BSDLY),
    INT_CONSTANT(CBAUD),
    INT_CONSTANT(CBAUDEX),
    INT_CONSTANT(CDSUSP),
    INT_CONSTANT(CEOF),
    INT_CONSTANT(CEOL),
    INT_CONSTANT(CEOT),
    INT_CONSTANT(CERASE),
    INT_CONSTANT(CFLUSH),
    INT_CONSTANT(CIBAUD),
    INT_CONSTANT(CINTR),
    INT_CONSTANT(CKILL),
    INT_CONSTANT(CLNEXT),
    INT_CONSTANT(CLOCAL),
    INT_CONSTANT(CQUIT),
    INT_CONSTANT(CR0),
    INT_CONSTANT(CR1),
    INT_CONSTANT(CR2),
    INT_CONSTANT(CR3),
    INT_CONSTANT(CRDLY),
    INT_CONSTANT(CREAD),
    INT_CONSTANT(CRPRNT),
    INT_CONSTANT(CRTSCTS),
    INT_CONSTANT(CS5),
    INT_CONSTANT(CS6),
    INT_CONSTANT(CS7),
    INT_CONSTANT(CS8),
    INT_CONSTANT(CSIZE),
    INT_CONSTANT(CSTART),
    INT_CONSTANT(CSTOP),
    INT_CONSTANT(CSTOPB),
    INT_CONSTANT(CSUSP),
    INT_CONSTANT(CWERASE),
    INT_CONSTANT(ECHO),
    INT_CONSTANT(ECHOCTL),
    INT_CONSTANT(ECHOE),
    INT_CONSTANT(ECHOK),
    INT_CONSTANT(ECHOKE),
    INT_CONSTANT(ECHONL),
    INT_CONSTANT(ECHOPRT),
    INT_CONSTANT(EXTA),
    INT_CONSTANT(EXTB),
    INT_CONSTANT(EXTPROC),
    INT_CONSTANT(FF0),
    INT_CONSTANT(FF1),
    INT_CONSTANT(FFDLY),
    INT_CONSTANT(FIOASYNC),
    INT_CONSTANT(FIOCLEX),
    INT_CONSTANT(FIONBIO),
    INT_CONSTANT(FIONCLEX),
    INT_CONSTANT(FIONREAD),
    INT_CONSTANT(FLUSHO),
    INT_CONSTANT(HUPCL),
    INT_CONSTANT(ICANON),
    INT_CONSTANT(ICRNL),
    INT_CONSTANT(IEXTEN),
    INT_CONSTANT(IGNBRK),
    INT_CONSTANT(IGNCR),
    INT_CONSTANT(IGNPAR),
    INT_CONSTANT(IMAXBEL),
    INT_CONSTANT(INLCR),
    INT_CONSTANT(INPCK),
    INT_CONSTANT(ISIG),
    INT_CONSTANT(ISTRIP),
    INT_CONSTANT(IUCLC),
    INT_CONSTANT(IUTF8),
    INT_CONSTANT(IXANY),
    INT_CONSTANT(IXOFF),
    INT_CONSTANT(IXON),
    INT_CONSTANT(NCC),
    INT_CONSTANT(NCCS),
    INT_CONSTANT(NL0),
    INT_CONSTANT(NL1),
    INT_CONSTANT(NLDLY),
    INT_CONSTANT(NOFLSH),
    INT_CONSTANT(N_MOUSE),
    INT_CONSTANT(N_PPP),
    INT_CONSTANT(N_SLIP),
    INT_CONSTANT(N_STRIP),
    INT_CONSTANT(N_TTY),
    INT_CONSTANT(OCRNL),
    INT_CONSTANT(OFDEL),
    INT_CONSTANT(OFILL),
    INT_CONSTANT(OLCUC),
    INT_CONSTANT(ONLCR),
    INT_CONSTANT(ONLRET),
    INT_CONSTANT(ONOCR),
    INT_CONSTANT(OPOST),
    INT_CONSTANT(PARENB),
    INT_CONSTANT(PARMRK),
    INT_CONSTANT(PARODD),
    INT_CONSTANT(PENDIN),
    INT_CONSTANT(TAB0),
    INT_CONSTANT(TAB1),
    INT_CONSTANT(TAB2),
    INT_CONSTANT(TAB3),
    INT_CONSTANT(TABDLY),
    INT_CONSTANT(TCFLSH),
    INT_CONSTANT(TCGETS),
    INT_CONSTANT(TCIFLUSH),
    INT_CONSTANT(TCIOFF),
    INT_CONSTANT(TCIOFLUSH),
    INT_CONSTANT(TCION),
    INT_CONSTANT(TCOFLUSH),
    INT_CONSTANT(TCOOFF),
    INT_CONSTANT(TCOON),
    INT_CONSTANT(TCSADRAIN),
    INT_CONSTANT(TCSAFLUSH),
    INT_CONSTANT(TCSANOW),
    INT_CONSTANT(TCSBRK),
    INT_CONSTANT(TCSBRKP),
    INT_CONSTANT(TCSETS),
    INT_CONSTANT(TCSETSF),
    INT_CONSTANT(TCSETSW),
    INT_CONSTANT(TCXONC),
    INT_CONSTANT(TIOCCONS),
    INT_CONSTANT(TIOCEXCL),
    INT_CONSTANT(TIOCGETD),
    INT_CONSTANT(TIOCGICOUNT),
    INT_CONSTANT(TIOCGLCKTRMIOS),
    INT_CONSTANT(TIOCGPGRP),
    INT_CONSTANT(TIOCGSERIAL),
    INT_CONSTANT(TIOCGSOFTCAR),
    INT_CONSTANT(TIOCGWINSZ),
    INT_CONSTANT(TIOCINQ),
    INT_CONSTANT(TIOCLINUX),
    INT_CONSTANT(TIOCMBIC),
    INT_CONSTANT(TIOCMBIS),
    INT_CONSTANT(TIOCMGET),
    INT_CONSTANT(TIOCMIWAIT),
    INT_CONSTANT(TIOCMSET),
    INT_CONSTANT(TIOCM_CAR),
    INT_CONSTANT(TIOCM_CD),
    INT_CONSTANT(TIOCM_CTS),
    INT_CONSTANT(TIOCM_DSR),
    INT_CONSTANT(TIOCM_DTR),
    INT_CONSTANT(TIOCM_LE),
    INT_CONSTANT(TIOCM_RI),
    INT_CONSTANT(TIOCM_RNG),
    INT_CONSTANT(TIOCM_RTS),
    INT_CONSTANT(TIOCM_SR),
    INT_CONSTANT(TIOCM_ST),
    INT_CONSTANT(TIOCNOTTY),
    INT_CONSTANT(TIOCNXCL),
    INT_CONSTANT(TIOCOUTQ),
    INT_CONSTANT(TIOCPKT),
    INT_CONSTANT(TIOCPKT_DATA),
    INT_CONSTANT(TIOCPKT_DOSTOP),
    INT_CONSTANT(TIOCPKT_FLUSHREAD),
    INT_CONSTANT(TIOCPKT_FLUSHWRITE),
    INT_CONSTANT(TIOCPKT_NOSTOP),
    INT_CONSTANT(TIOCPKT_START),
    INT_CONSTANT(TIOCPKT_STOP),
    INT_CONSTANT(TIOCSCTTY),
    INT_CONSTANT(TIOCSETD),
    INT_CONSTANT(TIOCSLCKTRMIOS),
    INT_CONSTANT(TIOCSPGRP),
    INT_CONSTANT(TIOCSSERIAL),
    INT_CONSTANT(TIOCSSOFTCAR),
    INT_CONSTANT(TIOCSTI),
    INT_CONSTANT(TIOCSWINSZ),
    INT_CONSTANT(TOSTOP),
    INT_CONSTANT(VDISCARD),
    INT_CONSTANT(VEOF),
    INT_CONSTANT(VEOL),
    INT_CONSTANT(VEOL2),
    INT_CONSTANT(VERASE),
    INT_CONSTANT(VINTR),
    INT_CONSTANT(VKILL),
    INT_CONSTANT(VLNEXT),
    INT_CONSTANT(VMIN),
    INT_CONSTANT(VQUIT),
    INT_CONSTANT(VREPRINT),
    INT_CONSTANT(VSTART),
    INT_CONSTANT(VSTOP),
    INT_CONSTANT(VSUSP),
    INT_CONSTANT(VSWTC),
    INT_CONSTANT(VT0),
    INT_CONSTANT(VT1),
    INT_CONSTANT(VTDLY),
    INT_CONSTANT(VTIME),
    INT_CONSTANT(VWERASE),
    INT_CONSTANT(XCASE),
    INT_CONSTANT(XTABS),
    INT_CONSTANT(_POSIX_VDISABLE),
    {0},
};

static bool initialize(Value module) {
    return module_add_exception(module, &termios_error, "termios.error", Exception, NULL);
}

DEFINE_MODULE(termios) = {
    .name = "termios",
    .doc = "Read and change the settings of terminals.",
    .functions = functions,
    .constants = constants,
    .initialize = initialize,
};
