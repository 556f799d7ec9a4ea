# The page's markup and script are compiled into papi_mem_report, as arrays of bytes.
PAGE := utils/papi_mem_report/page
PAGE_TEXTS := $(BUILD)/obj/page_html.o $(BUILD)/obj/page_js.o

$(BUILD)/bin/papi_mem_report $(BUILD)/recording_fuzz: $(call objects,$(wildcard $(PAGE)/*.c)) $(PAGE_TEXTS)

$(PAGE_TEXTS): $(BUILD)/obj/page_%.o: $(PAGE)/page.%
	@mkdir -p $(@D)
	{ echo 'const unsigned char page_$*[] = {' && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' && echo '0};'; } >$(@:.o=.c)
	$(CC) $(ALL_CFLAGS) -c -o $@ $(@:.o=.c)
