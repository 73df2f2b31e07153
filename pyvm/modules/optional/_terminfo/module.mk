OPTIONAL__terminfo := term.h -ltinfo libncurses-dev
