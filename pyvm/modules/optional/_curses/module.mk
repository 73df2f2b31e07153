OPTIONAL__curses := curses.h -lncursesw -ltinfo libncurses-dev
