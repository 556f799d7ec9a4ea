# The page's markup, style and script are compiled into papi_mem_report, as arrays of bytes.
PAGE := utils/papi_mem_report/page
PAGE_TEXTS := $(patsubst %,$(BUILD)/obj/page_%.o,html css js)
# Each imports only from those before it.
PAGE_MODULES := text dom series data state figures zoom axes plot table spread answer timeline flame holders \
	comparison processes nodes regions main

papi_mem_report_SOURCES += $(wildcard $(PAGE)/*.c)
papi_mem_report_OBJECTS += $(PAGE_TEXTS)
$(BUILD)/recording_fuzz: $(call objects,$(wildcard $(PAGE)/*.c)) $(PAGE_TEXTS)

# One file cannot import, so the modules are joined, and share one scope.
$(BUILD)/obj/page.js: $(PAGE_MODULES:%=$(PAGE)/script/%.js)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e '/^import /,/;$$/d' -e 's/^export //' $^ >$@

$(BUILD)/obj/page_html.o: $(PAGE)/page.html
$(BUILD)/obj/page_css.o: $(patsubst %,$(PAGE)/style/%.css,colours base charts tables)
$(BUILD)/obj/page_js.o: $(BUILD)/obj/page.js
$(PAGE_TEXTS): $(BUILD)/obj/page_%.o:
	@mkdir -p $(@D)
	{ echo 'const unsigned char page_$*[] = {' && od -An -v -tu1 $^ | sed 's/[0-9][0-9]*/&,/g' && echo '0};'; } >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c -o $@ $(@:.o=.c)
