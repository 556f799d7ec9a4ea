# Installing, the tarball, and the packages. A file NAME.in is filled in as $(BUILD)/filled/NAME.
.PHONY: dist deb rpm spack-repo

FOLDERS := PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
$(foreach name,$(FOLDERS),$(if $(filter-out /%,$($(name)))$(word 2,$($(name)))$(findstring :,$($(name))),\
	$(error $(name) must be an absolute path without blanks or colons, not '$($(name))')))
endif

# So that programs find a library that the loader would not, with no LD_LIBRARY_PATH.
RPATH ?= $(if $(filter /lib% /usr/lib%,$(LIBDIR)),,-Wl,-rpath,$${libdir})

filled = $(patsubst %.in,$(BUILD)/filled/%,$(1))
# $(call fill_with,MORE_VARIABLES) FILE
fill_with = sed $(foreach name,$(FOLDERS) VERSION PAPI_VERSION SONAME RPATH INFO_NAME SYSTEM_LDLIBS $(1),-e 's|@$(name)@|$($(name))|g')

# Always, as `make install` may name another prefix than `make` did.
$(BUILD)/filled/%: %.in FORCE
	@mkdir -p $(@D) && rm -f $@ && $(call fill_with,) $< >$@

$(call installs_in,$(call filled,$(wildcard packaging/*.pc.in)),$$(LIBDIR)/pkgconfig,644)
$(call installs_in,$(call filled,$(wildcard packaging/*.cmake.in)),$$(LIBDIR)/cmake/papimem,644)
$(foreach module,papimem papimem-as-papi,\
	$(call installs,$(call filled,packaging/modules/$(module).in),$$(DATADIR)/modulefiles/$(module)/$(VERSION),644))

field = $(word $(1),$(subst :, ,$(2)))

# A folder of the shape that builds expect of PAPI_ROOT. Nothing searches it unless asked to.
AS_PAPI = $(LIBDIR)/papimem/papi
PAPI_VERSION := $(shell sed -n 's/^.define PAPI_VERSION .*(\(.*\))/\1/p' include/papi.h | sed 's/, /./g')
$(call installs,$(call filled,packaging/papi-root/papi.pc.in),$$(AS_PAPI)/lib/pkgconfig/papi.pc,644)
header_as_papi = $(if $(filter $(INCLUDEDIR)/papimem/,$(dir $(call field,2,$(1)))),\
	$(call field,1,$(1)):$(AS_PAPI)/include/$(notdir $(call field,2,$(1))):644)

# FILE:DESTINATION:MODE, and TARGET:LINK.
COPIES = $(INSTALLS) $(foreach item,$(INSTALLS),$(call header_as_papi,$(item)))
LINKS = $(SONAME):$(LIBDIR)/libpapimem.so ../../../libpapimem.a:$(AS_PAPI)/lib/libpapi.a \
	$(foreach name,libpapi.so $(SONAME),../../../$(SONAME):$(AS_PAPI)/lib/$(name))

define link_one
ln -sf $(call field,1,$(1)) '$(DESTDIR)$(call field,2,$(1))'

endef

define install_one
umask 022 && mkdir -p '$(DESTDIR)$(dir $(call field,2,$(1)))'
rm -f '$(DESTDIR)$(call field,2,$(1))' && cp $(call field,1,$(1)) '$(DESTDIR)$(call field,2,$(1))'
chmod $(call field,3,$(1)) '$(DESTDIR)$(call field,2,$(1))'

endef

# cp, as `install` takes other arguments on AIX and Solaris. A running program keeps the file that was removed.
install: all
	@$(foreach item,$(COPIES),$(call install_one,$(item)))
	@$(foreach item,$(LINKS),$(call link_one,$(item)))
	@echo 'Installed papimem $(VERSION) in $(DESTDIR)$(PREFIX)'

# They go once they are empty, with the empty folders in them.
OWN_FOLDERS = $(INCLUDEDIR)/papimem $(LIBDIR)/papimem $(LIBDIR)/cmake/papimem \
	$(DATADIR)/modulefiles/papimem $(DATADIR)/modulefiles/papimem-as-papi
uninstall:
	@rm -f $(foreach item,$(COPIES) $(LINKS),'$(DESTDIR)$(call field,2,$(item))')
	@find $(foreach folder,$(OWN_FOLDERS),'$(DESTDIR)$(folder)') -depth -type d -exec rmdir {} \; 2>/dev/null || true
	@echo 'Removed papimem from $(DESTDIR)$(PREFIX)'

DISTRIBUTED := Makefile README.md CHANGELOG.md LICENSE .biome.json .ci .clang-format .clang-tidy .gitignore \
	bench common components ctests doc examples framework include man packaging plugin recorder rtheap substrate utils \
	python pyproject.toml

TARBALL := $(BUILD)/papimem-$(VERSION).tar.gz
dist:
	@mkdir -p $(BUILD)
	$(SAY) $(TARBALL)
	tar -czf $(TARBALL) --transform 's,^,papimem-$(VERSION)/,S' --sort=name \
		--owner=0 --group=0 --numeric-owner $(DISTRIBUTED)

# papi-tools owns the name papi_mem_info.
DEB_ROOT := $(abspath $(BUILD))/deb/root
deb:
	rm -rf $(DEB_ROOT)
	+$(MAKE) install BUILD=$(BUILD)/deb DESTDIR=$(DEB_ROOT) PREFIX=/usr LIBDIR=/usr/lib/$(shell $(CC) -print-multiarch) \
		INFO_NAME=papimem_info
	packaging/debian/make-package $(DEB_ROOT) $(VERSION) $(BUILD)

# The source package and this machine's, in $(BUILD)/rpm/.
rpm: dist $(call filled,packaging/rpm/papimem.spec.in)
	MAKEFLAGS= rpmbuild -ba $(RPMFLAGS) --define '_topdir $(abspath $(BUILD))/rpm' --define '_sourcedir $(abspath $(BUILD))' \
		$(filter %.spec,$^)

# For `spack repo add`.
SPACK_PACKAGE := $(BUILD)/spack/packages/papimem
TARBALL_SHA256 = $(firstword $(shell sha256sum $(TARBALL)))
spack-repo: dist
	$(SAY) $(BUILD)/spack
	mkdir -p $(SPACK_PACKAGE)
	cp packaging/spack/repo.yaml $(BUILD)/spack
	cp $(TARBALL) $(SPACK_PACKAGE)
	$(call fill_with,TARBALL_SHA256) packaging/spack/package.py.in >$(SPACK_PACKAGE)/package.py
