# Installing and packaging. The tools and their library go in a tree of their own, with relative
# links from $(PREFIX)/bin, so they can be moved, and never mix with a CPython under the same prefix.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*PROJECT_VERSION "\(.*\)"/\1/p' lib/base/version.h)

MANUAL_PAGES := $(TOOLS:%=share/man/man1/%.1)
COMPLETIONS := $(TOOLS:%=share/bash-completion/completions/%) $(TOOLS:%=share/zsh/site-functions/_%)
SHARED_FILES := $(MANUAL_PAGES) $(COMPLETIONS)
ROOT = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall dist deb

from_help = mkdir -p $(@D) && \
    $< --help | awk -v tool=$* -v version=$(VERSION) -v form=$(1) -f lib/make/manual.awk > $@

$(BUILD)/share/man/man1/%.1: $(BUILD)/bin/% lib/make/manual.awk
	@$(call from_help,man)

$(BUILD)/share/bash-completion/completions/%: $(BUILD)/bin/% lib/make/manual.awk
	@$(call from_help,bash)

$(BUILD)/share/zsh/site-functions/_%: $(BUILD)/bin/% lib/make/manual.awk
	@$(call from_help,zsh)

# Import caches are valid only while their sources keep their times.
install: all $(addprefix $(BUILD)/,$(SHARED_FILES))
	@echo "install into $(ROOT)"
	@install -d "$(ROOT)/bin" "$(ROOT)/lib/pyvm/bin" "$(ROOT)/lib/pyvm/lib"
	@install $(TOOLS:%=$(BUILD)/bin/%) "$(ROOT)/lib/pyvm/bin"
	@tar -C $(BUILD)/lib -cf - --mode=u+w,go-w,a+rX --exclude='site-packages/*' python3.13 | \
	    tar -C "$(ROOT)/lib/pyvm/lib" -xpf - --no-same-owner
	@ln -sf $(TOOLS:%=../lib/pyvm/bin/%) "$(ROOT)/bin"
	@for file in $(SHARED_FILES); do install -D -m 644 $(BUILD)/$$file "$(ROOT)/$$file" || exit; done
	@install -D -m 644 -t "$(ROOT)/share/doc/pyvm" README.md
	@install -D -m 644 -t "$(ROOT)/share/doc/pyvm/docs" $(wildcard docs/*.md)

uninstall:
	rm -rf "$(ROOT)/lib/pyvm" "$(ROOT)/share/doc/pyvm"
	@for file in $(TOOLS:%=bin/%) $(SHARED_FILES); do rm -f "$(ROOT)/$$file" || exit; done

# The sources, as last committed.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=pyvm-$(VERSION)/ --output=$(BUILD)/pyvm-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) -o all $(TOOLS:%=-o $(BUILD)/bin/%) install PREFIX=/usr DESTDIR=$(BUILD)/deb
	@lib/make/debian-package.sh $(BUILD)/deb $(VERSION) $(BUILD)
	@rm -rf $(BUILD)/deb
