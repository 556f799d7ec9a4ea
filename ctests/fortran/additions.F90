! Our own calls, through the module. It prints the hierarchy, which the script checks.
#define EXPECT(condition) if (.not. (condition)) error stop __LINE__
#define OK EXPECT(check == PAPI_OK)

! A user's types may hold ours, with no object file of ours to link.
module history
  use papimem
  implicit none
  type :: entry
    type(papimem_process_t) :: before, after
    type(papimem_hierarchy_t), allocatable :: hierarchy
  end type
end module

program additions
  use, intrinsic :: iso_c_binding, only: c_loc, c_long_long
  use history
  implicit none (type, external)
  integer(c_long_long), parameter :: MIB = 1048576
  integer(1), allocatable, target, volatile :: block(:)
  character(20) :: name = 'fill'
  type(entry) :: seen
  type(papimem_limit_t) :: limit
  type(papimem_residency_t) :: residency
  integer :: check, i

  call papimem_get_process(seen%before)
  call papimem_region_begin(name, check); OK
  allocate(block(128 * MIB))
  block(:64 * MIB) = 1
  call papimem_region_end('fill')
  call papimem_get_process(seen%after, check, groups=PAPIMEM_RESIDENT + PAPIMEM_PSS); OK
  EXPECT(abs(seen%after%resident - seen%before%resident - 64 * MIB) < 4 * MIB)
  EXPECT(seen%before%pss == PAPIMEM_UNKNOWN .and. seen%after%pss > 64 * MIB .and. seen%before%minor_faults > 0)
  call papimem_get_process(seen%after, check, pid=huge(1))
  EXPECT(check == PAPI_ESYS .and. seen%after%resident == PAPIMEM_UNKNOWN)

  call papimem_get_limit(limit, check); OK
  EXPECT(limit%headroom > 0 .and. limit%headroom < limit%node_total)

  call papimem_get_residency(c_loc(block), 128 * MIB, residency, check); OK
  EXPECT(residency%mapped == 128 * MIB .and. abs(residency%resident - 64 * MIB) < 4 * MIB)
  call papimem_get_residency(c_loc(block), -MIB, residency, check)
  EXPECT(check == PAPI_EINVAL)

  allocate(seen%hierarchy)
  call papimem_get_hierarchy(seen%hierarchy, check); OK
  associate (h => seen%hierarchy)
    do i = 1, h%cache_count
      print '(*(i0, :, 1x))', h%caches(i)%level, h%caches(i)%size, h%caches(i)%line_size
    end do
    do i = 1, h%tlb_count
      print '(*(i0, :, 1x))', h%tlbs(i)%level, h%tlbs(i)%entries
    end do
    print '(i0)', h%page_size
  end associate
end program
