! The Fortran module: PAPI's constants, and explicit interfaces for all that libpapimem offers Fortran.
! It holds no code, so a program needs only the .mod file that compiling this makes. It is Fortran 2003.
module papimem
    use, intrinsic :: iso_c_binding, only: c_float, c_int, c_long_long, c_ptr
    implicit none
    private :: c_float, c_int, c_long_long, c_ptr

    include 'f90papi.h'

    ! The rest has the meanings of papimem.h. Sizes are bytes.
    integer(c_int), parameter :: PAPIMEM_UNKNOWN = -1
    integer(c_long_long), parameter :: PAPIMEM_UNLIMITED = huge(0_c_long_long)
    integer(c_int), parameter :: PAPIMEM_FAULTS = 1, PAPIMEM_RESIDENT = 2, PAPIMEM_SIZES = 4, PAPIMEM_PSS = 8
    integer(c_int), parameter :: PAPIMEM_WITH_MAPPED = 2, PAPIMEM_WITH_HUGE = 4, PAPIMEM_WITH_SWAPPED = 8
    integer(c_int), parameter :: PAPIMEM_WITH_SHARED = 16, PAPIMEM_WITH_NODES = 32, PAPIMEM_WITH_ALL = 62
    integer(c_int), parameter :: PAPIMEM_FULLY_ASSOCIATIVE = 32767, PAPIMEM_MAX_NODES = 256

    type, bind(c) :: papimem_process_t
        integer(c_long_long) :: size, peak, resident, high_water_mark, anonymous, shared, text, library, heap, stack
        integer(c_long_long) :: locked, pinned, pte, swap, hugetlb, pss, page_size, minor_faults, major_faults
        integer(c_long_long) :: reserved(5)
    end type

    type, bind(c) :: papimem_limit_t
        integer(c_long_long) :: limit, usage, headroom, node_total, node_available
        integer(c_long_long) :: throttle_limit, size_limit, heap_limit
    end type

    type, bind(c) :: papimem_node_bytes_t
        integer(c_int) :: node, local
        integer(c_long_long) :: bytes
    end type

    type, bind(c) :: papimem_residency_t
        integer(c_long_long) :: mapped, resident, huge, swapped, shared, remote
        integer(c_long_long) :: reserved(4)
        integer(c_int) :: node_count
        type(papimem_node_bytes_t) :: nodes(PAPIMEM_MAX_NODES)
    end type

    ! These three are flat copies of what the C records point to.
    type, bind(c) :: papimem_cache_t
        integer(c_long_long) :: size
        integer(c_int) :: level, type, line_size, ways, cpu_count, source
    end type

    type, bind(c) :: papimem_tlb_t
        integer(c_long_long) :: page_sizes
        integer(c_int) :: level, type, entries, ways, source, reserved
    end type

    type, bind(c) :: papimem_hierarchy_t
        integer(c_long_long) :: memory_size, page_size, transparent_huge_page_size
        integer(c_int) :: cpu_count, kind_count, socket_count, node_count, cache_count, tlb_count
        type(papimem_cache_t) :: caches(16)
        type(papimem_tlb_t) :: tlbs(32)
    end type

    ! The generic names are those of the C functions, which the subroutines themselves cannot have.
    interface papimem_region_begin
        subroutine PAPIMEMF_region_begin(name, check)
            import
            character(*), intent(in) :: name
            integer(c_int), optional, intent(out) :: check
        end subroutine
    end interface

    interface papimem_region_end
        subroutine PAPIMEMF_region_end(name, check)
            import
            character(*), intent(in) :: name
            integer(c_int), optional, intent(out) :: check
        end subroutine
    end interface

    interface papimem_get_process
        subroutine PAPIMEMF_get_process(process, check, groups, pid)
            import
            type(papimem_process_t), intent(out) :: process
            integer(c_int), optional, intent(out) :: check
            integer(c_int), optional, intent(in) :: groups, pid
        end subroutine
    end interface

    interface papimem_get_limit
        subroutine PAPIMEMF_get_limit(limit, check, pid)
            import
            type(papimem_limit_t), intent(out) :: limit
            integer(c_int), optional, intent(out) :: check
            integer(c_int), optional, intent(in) :: pid
        end subroutine
    end interface

    interface papimem_get_hierarchy
        subroutine PAPIMEMF_get_hierarchy(hierarchy, check)
            import
            type(papimem_hierarchy_t), intent(out) :: hierarchy
            integer(c_int), optional, intent(out) :: check
        end subroutine
    end interface

    interface papimem_get_residency
        subroutine PAPIMEMF_get_residency(start, bytes, residency, check, options)
            import
            type(c_ptr), intent(in) :: start
            integer(c_long_long), intent(in) :: bytes
            type(papimem_residency_t), intent(out) :: residency
            integer(c_int), optional, intent(out) :: check
            integer(c_int), optional, intent(in) :: options
        end subroutine
    end interface

    ! The forms that several of PAPI's subroutines share.
    abstract interface
        subroutine check_only(check)
            import
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine by_name(name, check)
            import
            character(*), intent(in) :: name
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine timer(time)
            import
            integer(c_long_long), intent(out) :: time
        end subroutine
        subroutine by_lock(index, check)
            import
            integer(c_int), intent(in) :: index
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine changing_set(set, check)
            import
            integer(c_int), intent(inout) :: set
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine by_set(set, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine by_set_and_code(set, code, check)
            import
            integer(c_int), intent(in) :: set, code
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine by_set_and_codes(set, codes, count, check)
            import
            integer(c_int), intent(in) :: set, codes(*), count
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine by_set_and_name(set, name, check)
            import
            integer(c_int), intent(in) :: set
            character(*), intent(in) :: name
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine reading(set, values, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_long_long), intent(inout) :: values(*)
            integer(c_int), intent(out) :: check
        end subroutine
    end interface
    private :: check_only, by_name, timer, by_lock, changing_set, by_set, by_set_and_code, by_set_and_codes, &
        by_set_and_name, reading

    procedure(check_only) :: PAPIF_hl_stop, PAPIF_register_thread, PAPIF_unregister_thread
    procedure(by_name) :: PAPIF_hl_region_begin, PAPIF_hl_read, PAPIF_hl_region_end, PAPIF_query_named_event
    procedure(timer) :: PAPIF_get_real_cyc, PAPIF_get_real_nsec, PAPIF_get_real_usec, PAPIF_get_virt_cyc, &
        PAPIF_get_virt_nsec, PAPIF_get_virt_usec
    procedure(by_lock) :: PAPIF_lock, PAPIF_unlock
    procedure(changing_set) :: PAPIF_create_eventset, PAPIF_destroy_eventset
    procedure(by_set) :: PAPIF_cleanup_eventset, PAPIF_start, PAPIF_reset
    procedure(by_set_and_code) :: PAPIF_add_event, PAPIF_remove_event
    procedure(by_set_and_codes) :: PAPIF_add_events, PAPIF_remove_events
    procedure(by_set_and_name) :: PAPIF_add_named_event, PAPIF_remove_named_event
    procedure(reading) :: PAPIF_read, PAPIF_accum, PAPIF_stop

    ! The library and threads.
    interface
        subroutine PAPIF_library_init(version)
            import
            integer(c_int), intent(inout) :: version
        end subroutine
        subroutine PAPIF_is_initialized(level)
            import
            integer(c_int), intent(out) :: level
        end subroutine
        subroutine PAPIF_shutdown()
        end subroutine
        subroutine PAPIF_perror(prefix)
            character(*), intent(in) :: prefix
        end subroutine
        subroutine PAPIF_set_debug(level, check)
            import
            integer(c_int), intent(in) :: level
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_thread_init(get_id, check)
            import
            external :: get_id
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_thread_id(id)
            import
            integer(c_int), intent(out) :: id
        end subroutine
    end interface

    ! Process figures, hardware and the executable.
    interface
        subroutine PAPIF_get_dmem_info(figures, check)
            import
            integer(c_long_long), intent(out) :: figures(PAPIF_DMEM_MAXVAL)
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_get_hardware_info(ncpu, nnodes, totalcpus, vendor, vendor_string, model, model_string, &
                revision, mhz)
            import
            integer(c_int), intent(out) :: ncpu, nnodes, totalcpus, vendor, model
            character(*), intent(out) :: vendor_string, model_string
            real(c_float), intent(out) :: revision, mhz
        end subroutine
        subroutine PAPIF_get_clockrate(mhz)
            import
            integer(c_int), intent(out) :: mhz
        end subroutine
        subroutine PAPIF_get_exe_info(fullname, name, text_start, text_end, data_start, data_end, bss_start, &
                bss_end, check)
            import
            character(*), intent(out) :: fullname, name
            integer(c_long_long), intent(out) :: text_start, text_end, data_start, data_end, bss_start, bss_end
            integer(c_int), intent(out) :: check
        end subroutine
    end interface

    ! Events and components.
    interface
        subroutine PAPIF_query_event(code, check)
            import
            integer(c_int), intent(in) :: code
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_event_name_to_code(name, code, check)
            import
            character(*), intent(in) :: name
            integer(c_int), intent(out) :: code, check
        end subroutine
        subroutine PAPIF_event_code_to_name(code, name, check)
            import
            integer(c_int), intent(in) :: code
            character(*), intent(out) :: name
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_get_event_info(code, symbol, long_descr, short_descr, count, note, flags, check)
            import
            integer(c_int), intent(in) :: code
            character(*), intent(out) :: symbol, long_descr, short_descr, note
            integer(c_int), intent(out) :: count, flags, check
        end subroutine
        subroutine PAPIF_enum_event(code, step, check)
            import
            integer(c_int), intent(inout) :: code
            integer(c_int), intent(in) :: step
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_num_hwctrs(count)
            import
            integer(c_int), intent(out) :: count
        end subroutine
        subroutine PAPIF_num_cmp_hwctrs(component, count)
            import
            integer(c_int), intent(in) :: component
            integer(c_int), intent(out) :: count
        end subroutine
        subroutine PAPIF_set_domain(domain, check)
            import
            integer(c_int), intent(in) :: domain
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_set_cmp_domain(domain, component, check)
            import
            integer(c_int), intent(in) :: domain, component
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_set_event_domain(set, domain, check)
            import
            integer(c_int), intent(in) :: set, domain
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_set_granularity(granularity, check)
            import
            integer(c_int), intent(in) :: granularity
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_set_cmp_granularity(granularity, component, check)
            import
            integer(c_int), intent(in) :: granularity, component
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_get_domain(set, domain, mode, check)
            import
            integer(c_int), intent(in) :: set, mode
            integer(c_int), intent(out) :: domain, check
        end subroutine
        subroutine PAPIF_get_granularity(set, granularity, mode, check)
            import
            integer(c_int), intent(in) :: set, mode
            integer(c_int), intent(out) :: granularity, check
        end subroutine
    end interface

    ! Event sets.
    interface
        subroutine PAPIF_assign_eventset_component(set, component, check)
            import
            integer(c_int), intent(in) :: set, component
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_num_events(set, count)
            import
            integer(c_int), intent(in) :: set
            integer(c_int), intent(out) :: count
        end subroutine
        subroutine PAPIF_list_events(set, codes, count, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_int), intent(inout) :: codes(*), count
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_state(set, state, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_int), intent(out) :: state, check
        end subroutine
        subroutine PAPIF_write(set, values, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_long_long), intent(in) :: values(*)
            integer(c_int), intent(out) :: check
        end subroutine
        subroutine PAPIF_read_ts(set, values, real_cycles, check)
            import
            integer(c_int), intent(in) :: set
            integer(c_long_long), intent(inout) :: values(*)
            integer(c_long_long), intent(out) :: real_cycles
            integer(c_int), intent(out) :: check
        end subroutine
    end interface
end module
