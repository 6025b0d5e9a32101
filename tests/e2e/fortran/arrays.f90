! Prints a verdict under each heading, and writes three recordings. test_fortran.py reads them.
program arrays
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use numparity
    implicit none
    real(real64) :: old(0:41, 0:31, 5), new(0:41, 0:31, 5)
    integer :: i

    old = reshape([(2 + sin(real(i, real64)**2), i=1, size(old))], shape(old))
    call check_positions()
    call check_types()
    call check_sums()
    call check_no_copy()
    call record("one", 1, 0d0)
    call record("three", 3, 0d0)
    call record("wrong", 3, 50d0)
    call record_badly()
contains
    subroutine show(heading, result)
        character(*), intent(in) :: heading
        type(parity_result), intent(in) :: result
        print '("== ", a, /, i0, 1x, a, /, a)', heading, result%status, result%kind, result%text
    end subroutine

    subroutine check_positions()
        new = old
        new(7, 3, 2) = 50
        call show("beside", parity_compare(old(2:40:2, :, :), new(2:40:2, :, :)))
        call show("element", parity_compare(old(1:40, 1:30, :), new(1:40, 1:30, :), name="u   "))
        call show("reversed", parity_compare(old(9:1:-1, 3, 2), new(9:1:-1, 3, 2), "bitwise: {}"))
        call show("shapes", parity_compare(old(:, :, 1), new(:, :15, 1)))
        new(:, :, 5) = 0
        call show("plane", parity_compare(old(:, 4:, :), new(:, 4:, :)))
        new = old
        new(:, 1, 1) = 0
        call show("column", parity_compare(old(:, 1:, 1), new(:, 1:, 1)))
        call show("policy", parity_compare(old, new, policy="nrom: {}"))
        call show("file", parity_compare(old, new, policy_file="absent.yaml"))
    end subroutine

    subroutine check_types()
        type :: particle
            real(real64) :: x
            integer :: id
        end type
        type(particle) :: particles(3)
        integer(int16) :: deep(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1, 2)

        particles = [particle(1, 4), particle(2, 5), particle(3, 6)]
        deep = 1
        call show("component", parity_compare(particles%x, [1d0, 2d0, 3d0], "bitwise: {}"))
        call show("scalar", parity_compare(1.0, 2.0))
        call show("complex", parity_compare([(1d0, 2d0)], [(1d0, 3d0)]))
        call show("deep", parity_compare(deep, deep + deep))
        call show("flags", parity_compare([.true._c_bool], [.false._c_bool]))
        call show("quadruple", parity_compare([1.0_real128], [1.0_real128]))
        call show("derived", parity_compare(particles, particles))
        call compare_assumed_size(old)
    end subroutine

    subroutine compare_assumed_size(x)
        real(real64), intent(in) :: x(42, *)
        call show("assumed", parity_compare(x, x))
    end subroutine

    subroutine check_sums()
        real(real64), allocatable :: dense(:, :, :)
        real(real64) :: nan

        if (parity_sum([16777216.0, 1.0, 1.0]) /= 16777218.0) error stop "sum"
        if (parity_dot([1d200, 3d0, 1d200], [1d200, 2d0, -1d200]) /= 6) error stop "dot"
        if (parity_norm2([3.0, 4.0]*2.0**100) /= 5*2.0**100) error stop "norm2"
        if (parity_sum(old(5:1, :, :)) /= 0) error stop "empty"
        do i = 2, 4, 2
            if (parity_sum(old(:, :, 5:i)) /= 0) error stop "empty at the end"
        end do
        dense = old(40:1:-1, 1:30, ::2)
        if (parity_sum(old(1:40, 30:1:-1, ::2)) /= parity_sum(dense)) error stop "section"
        if (parity_dot(old(40:1:-1, 1:30, ::2), dense) /= parity_dot(dense, dense)) error stop "mixed"
        nan = parity_dot(old(:3, :2, 1), old(:2, :3, 1))
        if (nan == nan) error stop "shapes"
    end subroutine

    ! A copy of one section would take 96 MB, and reading ahead takes at most 48 MiB.
    subroutine check_no_copy()
        real(real64), allocatable :: large(:, :)
        integer :: before

        allocate (large(4001, 3000), source=1d0)
        before = peak_kib()
        call show("large", parity_compare(large(:4000, :), large(2:, :)))
        if (parity_sum(large(2:, :)) /= 12d6) error stop "large"
        if (peak_kib() - before > 64000) error stop "a section was copied"
    end subroutine

    integer function peak_kib()
        character(80) :: line
        integer :: unit
        open (newunit=unit, file="/proc/self/status", action="read")
        line = ""
        do while (line(:6) /= "VmHWM:")
            read (unit, '(a)') line
        end do
        close (unit)
        read (line(8:), *) peak_kib
    end function

    subroutine record(folder, ranks, fault)
        character(*), intent(in) :: folder
        integer, intent(in) :: ranks
        real(real64), intent(in) :: fault
        type(parity_recording) :: runs(ranks)
        character(256) :: errmsg = "unchanged"
        integer :: rank, step, first, stat

        new = old
        new(7, 23, 2) = new(7, 23, 2) + fault
        do rank = 1, ranks
            call runs(rank)%open(folder, rank - 1, ranks, whole=.true.)
        end do
        do rank = 1, ranks
            first = (rank - 1)*30/ranks + 1
            do step = 1, 2
                call runs(rank)%add("u", new(1:40, first:rank*30/ranks, step), [40, 30], [1, first])
                call runs(rank)%step(step)
            end do
            call runs(rank)%finish(stat, errmsg)
            if (stat /= 0 .or. errmsg /= "unchanged") error stop errmsg
        end do
    end subroutine

    subroutine record_badly()
        type(parity_recording) :: run
        character(256) :: errmsg
        character(8) :: short
        integer :: stat

        call run%open("bad")
        call run%add("u", old(1:40, 1:10, 1), shape=[40, 30], first=[1, 22])
        call run%step(1)
        call run%finish(stat, errmsg)
        print '("== misplaced", /, i0, /, a)', stat, trim(errmsg)
        call run%finish(stat, short)
        if (short /= errmsg(:8)) error stop short
        call run%finish(stat)
        if (stat == 0) error stop "the error was lost"
    end subroutine
end program
