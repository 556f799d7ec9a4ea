# Installing, and the tarball and the Debian package. A file NAME.in is filled in as $(BUILD)/filled/NAME.
.PHONY: dist deb

FOLDERS := PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
$(foreach name,$(FOLDERS),$(if $(filter-out /%,$($(name)))$(word 2,$($(name)))$(findstring :,$($(name))),\
	$(error $(name) must be an absolute path without blanks or colons, not '$($(name))')))
endif

# So that programs find a library that the loader would not, with no LD_LIBRARY_PATH.
RPATH ?= $(if $(filter /lib% /usr/lib%,$(LIBDIR)),,-Wl,-rpath,$${libdir})

filled = $(patsubst %.in,$(BUILD)/filled/%,$(1))
# $(call fill_with,MORE_VARIABLES) FILE
fill_with = sed $(foreach name,$(FOLDERS) VERSION SONAME RPATH INFO_NAME SYSTEM_LDLIBS $(1),-e 's|@$(name)@|$($(name))|g')

# Always, as `make install` may name another prefix than `make` did.
$(BUILD)/filled/%: %.in FORCE
	@mkdir -p $(@D) && rm -f $@ && $(call fill_with,) $< >$@

$(call installs_in,$(call filled,$(wildcard packaging/*.pc.in)),$$(LIBDIR)/pkgconfig,644)
$(call installs_in,$(call filled,$(wildcard packaging/*.cmake.in)),$$(LIBDIR)/cmake/papimem,644)

field = $(word $(1),$(subst :, ,$(2)))
define install_one
umask 022 && mkdir -p '$(DESTDIR)$(dir $(call field,2,$(1)))'
rm -f '$(DESTDIR)$(call field,2,$(1))' && cp $(call field,1,$(1)) '$(DESTDIR)$(call field,2,$(1))'
chmod $(call field,3,$(1)) '$(DESTDIR)$(call field,2,$(1))'

endef

# cp, as `install` takes other arguments on AIX and Solaris. A running program keeps the file that was removed.
install: all
	@$(foreach item,$(INSTALLS),$(call install_one,$(item)))
	@ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libpapimem.so'
	@echo 'Installed papimem $(VERSION) in $(DESTDIR)$(PREFIX)'

OWN_FOLDERS = $(INCLUDEDIR)/papimem/plugin $(INCLUDEDIR)/papimem $(LIBDIR)/cmake/papimem
uninstall:
	@rm -f '$(DESTDIR)$(LIBDIR)/libpapimem.so' $(foreach item,$(INSTALLS),'$(DESTDIR)$(call field,2,$(item))')
	@rmdir $(foreach folder,$(OWN_FOLDERS),'$(DESTDIR)$(folder)') 2>/dev/null || true
	@echo 'Removed papimem from $(DESTDIR)$(PREFIX)'

DISTRIBUTED := Makefile README.md CHANGELOG.md LICENSE .ci .clang-format .clang-tidy .gitignore \
	bench common components ctests doc examples framework include man packaging plugin recorder rtheap substrate utils \
	$(wildcard python)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/papimem-$(VERSION).tar.gz --transform 's,^,papimem-$(VERSION)/,S' --sort=name \
		--owner=0 --group=0 --numeric-owner $(DISTRIBUTED)

# papi-tools owns the name papi_mem_info.
DEB_ROOT := $(abspath $(BUILD))/deb/root
deb:
	rm -rf $(DEB_ROOT)
	+$(MAKE) install BUILD=$(BUILD)/deb DESTDIR=$(DEB_ROOT) PREFIX=/usr LIBDIR=/usr/lib/$(shell $(CC) -print-multiarch) \
		INFO_NAME=papimem_info
	packaging/debian/make-package $(DEB_ROOT) $(VERSION) $(BUILD)
