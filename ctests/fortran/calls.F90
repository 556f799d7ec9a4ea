! Calls each entry point, and stops with a line number at the first wrong answer. It prints what the script checks.
#define EXPECT(condition) if (.not. (condition)) error stop __LINE__
#define OK EXPECT(check == PAPI_OK)

program calls
#ifdef WITH_MODULE
  use papimem
  implicit none (type, external)
#else
  implicit none
  include 'f90papi.h'
#endif
  integer :: check, level

  check = PAPI_VER_CURRENT
  call PAPIF_library_init(check)
  EXPECT(check == PAPI_VER_CURRENT)
  call records
  call events
  call sets
  call timers_and_threads
  call PAPIF_shutdown()
  call PAPIF_is_initialized(level)
  EXPECT(level == PAPI_NOT_INITED)

contains

  subroutine records
    integer(8) :: before(PAPIF_DMEM_MAXVAL), after(PAPIF_DMEM_MAXVAL), text(2), data(2), bss(2)
    integer(1), allocatable :: block(:)
    integer, save, target :: zeroed(1000)
    character(300) :: path, name, vendor_text, model_text
    integer :: ncpu, nnodes, cpus, vendor, model, clock
    real :: revision, mhz

    call PAPIF_get_dmem_info(before, check); OK
    allocate(block(64 * 1024 * 1024), source=1_1)
    call PAPIF_get_dmem_info(after, check); OK
    EXPECT(abs(after(PAPIF_DMEM_RESIDENT) - before(PAPIF_DMEM_RESIDENT) - 65536) < 4096)
    EXPECT(after(PAPIF_DMEM_VMPEAK) >= after(PAPIF_DMEM_VMSIZE) .and. after(PAPIF_DMEM_PTE) > 0)

    call PAPIF_get_exe_info(path, name, text(1), text(2), data(1), data(2), bss(1), bss(2), check); OK
    EXPECT(bss(1) <= loc(zeroed) .and. loc(zeroed) < bss(2) .and. text(1) < text(2) .and. data(1) < data(2))
    call PAPIF_get_hardware_info(ncpu, nnodes, cpus, vendor, vendor_text, model, model_text, revision, mhz)
    call PAPIF_get_clockrate(clock)
    EXPECT(clock == nint(mhz) .and. index(model_text, char(0)) == 0)
    print '(a, 1x, a, 2(1x, i0))', trim(path), trim(name), cpus, after(PAPIF_DMEM_PAGESIZE)
  end subroutine

  subroutine events
    character(PAPI_MAX_STR_LEN) :: name, long, short, note
    character(6) :: cut
    integer :: code, count, flags

    name = 'memory:::resident'
    call PAPIF_query_named_event(name, check); OK
    call PAPIF_event_name_to_code(name, code, check); OK
    call PAPIF_query_event(code, check); OK
    call PAPIF_event_code_to_name(code, cut, check); OK
    EXPECT(cut == 'memory')
    call PAPIF_enum_event(code, PAPI_ENUM_EVENTS, check); OK
    call PAPIF_get_event_info(code, name, long, short, count, note, flags, check); OK
    EXPECT(name == 'memory:::high_water_mark' .and. long /= '' .and. note == '')
    call PAPIF_event_code_to_name(PAPI_L1_DCM, name, check); OK
    EXPECT(name == 'PAPI_L1_DCM')
    call PAPIF_get_event_info(PAPI_FP_OPS, name, long, short, count, note, flags, check); OK
    EXPECT(count == 0 .and. note(1:16) == 'no generic event')
    call PAPIF_query_named_event(repeat('x', 5000), check)
    EXPECT(check == PAPI_ENOEVNT)
    call PAPIF_perror('asked   ')

    call PAPIF_num_hwctrs(count)
    call PAPIF_num_cmp_hwctrs(0, flags)
    EXPECT(count == flags)
    call PAPIF_set_cmp_domain(PAPI_DOM_USER, 1, check); OK
    call PAPIF_set_domain(PAPI_DOM_ALL, check); OK
    call PAPIF_get_domain(PAPI_NULL, flags, PAPI_DEFDOM, check); OK
    EXPECT(flags == PAPI_DOM_ALL)
    call PAPIF_get_granularity(PAPI_NULL, flags, PAPI_DEFGRN, check); OK
    EXPECT(flags == PAPI_GRN_THR)
    call PAPIF_set_granularity(PAPI_GRN_THR, check); OK
    call PAPIF_set_cmp_granularity(PAPI_GRN_SYS, 0, check)
    EXPECT(check /= PAPI_OK)
  end subroutine

  subroutine sets
    integer :: set, codes(2), count, state
    integer(8) :: values(2), sums(2), cycles
    integer(1), allocatable :: block(:)

    set = PAPI_NULL
    call PAPIF_create_eventset(set, check); OK
    call PAPIF_assign_eventset_component(set, 1, check); OK
    call PAPIF_add_named_event(set, 'memory:::anonymous  ', check); OK
    call PAPIF_add_named_event(set, 'memory:::minor_faults', check); OK
    count = 2
    call PAPIF_list_events(set, codes, count, check); OK
    call PAPIF_remove_events(set, codes, 2, check); OK
    call PAPIF_add_events(set, codes, 2, check); OK
    call PAPIF_set_event_domain(set, PAPI_DOM_KERNEL, check); OK
    call PAPIF_get_domain(set, state, PAPI_DOMAIN, check); OK
    EXPECT(state == PAPI_DOM_KERNEL)
    call PAPIF_get_granularity(set, state, PAPI_GRANUL, check); OK
    call PAPIF_start(set, check); OK
    call PAPIF_state(set, state, check); OK
    EXPECT(state == PAPI_RUNNING)
    allocate(block(64 * 1024 * 1024), source=1_1)
    call PAPIF_read(set, values, check); OK
    EXPECT(values(1) > 60 * 1024 * 1024 .and. values(2) >= 32)
    sums = 0
    call PAPIF_accum(set, sums, check); OK
    call PAPIF_reset(set, check); OK
    call PAPIF_read_ts(set, values, cycles, check); OK
    call PAPIF_stop(set, values, check); OK
    EXPECT(values(2) < sums(2))
    call PAPIF_write(set, [0_8, 12345_8], check); OK
    call PAPIF_read(set, values, check); OK
    EXPECT(values(2) == 12345)
    call PAPIF_remove_event(set, codes(1), check); OK
    call PAPIF_add_event(set, codes(1), check); OK
    call PAPIF_remove_named_event(set, 'memory:::minor_faults', check); OK
    call PAPIF_num_events(set, count)
    EXPECT(count == 1)
    call PAPIF_cleanup_eventset(set, check); OK
    call PAPIF_destroy_eventset(set, check); OK
    EXPECT(set == PAPI_NULL)
  end subroutine

  subroutine timers_and_threads
    integer(8) :: micro, nano, cycles(2)
    integer(8), external :: thread_number
    integer :: id

    call PAPIF_get_real_usec(micro)
    call PAPIF_get_real_nsec(nano)
    EXPECT(micro > 0 .and. nano / 1000 >= micro)
    call PAPIF_get_virt_usec(micro)
    call PAPIF_get_virt_nsec(nano)
    EXPECT(micro > 0 .and. nano / 1000 >= micro)
    call PAPIF_get_real_cyc(cycles(1))
    call PAPIF_get_virt_cyc(cycles(2))
    EXPECT(all(cycles > 0 .or. cycles == PAPI_ENOSUPP))

    call PAPIF_set_debug(PAPI_QUIET, check); OK
    call PAPIF_thread_init(thread_number, check); OK
    call PAPIF_thread_id(id)
    EXPECT(id == 42)
    call PAPIF_lock(PAPI_USR1_LOCK, check); OK
    call PAPIF_unlock(PAPI_USR1_LOCK, check); OK
    call PAPIF_register_thread(check); OK
    call PAPIF_unregister_thread(check); OK
  end subroutine
end program

integer(8) function thread_number()
  thread_number = 42
end function
