! Compares, records and exactly sums Fortran's arrays, of any rank. Sections are read where they
! lie. Messages count indices and dimensions from 1, whatever an array's lower bounds are.
module numparity
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: parity_result, parity_compare, parity_recording
    public :: parity_record, parity_split, parity_axis_size, parity_axis_index
    public :: parity_sum, parity_dot, parity_norm2

    type :: parity_result
        integer :: status = 2             ! 0: parity holds. 1: it does not. 2: no verdict.
        character(:), allocatable :: text ! what the command would print
        character(:), allocatable :: kind ! of the diagnosis, such as "scale"; "" without one
    end type

    type, bind(C) :: c_error
        integer(c_int) :: status = 0
        character(kind=c_char) :: message(2044) = c_null_char
    end type

    ! As in numparity/recording.h. The first error sticks, and `finish` gives it.
    type :: parity_recording
        private
        type(c_ptr) :: handle = c_null_ptr
        type(c_error) :: error
    contains
        procedure :: open => recording_open, add => recording_add
        procedure :: step => recording_step, finish => recording_finish
    end type

    ! The exact value, rounded once. A dot product of arrays with different shapes is NaN.
    interface parity_sum
        module procedure sum_f32, sum_f64
    end interface
    interface parity_dot
        module procedure dot_f32, dot_f64
    end interface
    interface parity_norm2
        module procedure norm2_f32, norm2_f64
    end interface

    interface
        type(c_ptr) function c_compare(baseline, candidate, policy, policy_file, name, error) &
            bind(C, name="parity_fortran_compare")
            import
            type(*), intent(in) :: baseline(..), candidate(..)
            character(kind=c_char), intent(in) :: policy(*), policy_file(*), name(*)
            type(c_error), intent(inout) :: error
        end function
        integer(c_int) function c_status(result) bind(C, name="parity_result_exit_status")
            import
            type(c_ptr), value :: result
        end function
        type(c_ptr) function c_text(result) bind(C, name="parity_result_text")
            import
            type(c_ptr), value :: result
        end function
        type(c_ptr) function c_kind(result) bind(C, name="parity_result_kind")
            import
            type(c_ptr), value :: result
        end function
        subroutine c_destroy(result) bind(C, name="parity_result_destroy")
            import
            type(c_ptr), value :: result
        end subroutine
        integer(c_size_t) function c_length(string) bind(C, name="strlen")
            import
            type(c_ptr), value :: string
        end function

        type(c_ptr) function c_open(folder, rank, ranks, whole, error) &
            bind(C, name="parity_fortran_open")
            import
            character(kind=c_char), intent(in) :: folder(*)
            integer(c_int), value :: rank, ranks
            logical(c_bool), value :: whole
            type(c_error), intent(inout) :: error
        end function
        subroutine c_add(recording, name, array, shape, first, error) &
            bind(C, name="parity_fortran_add")
            import
            type(c_ptr), value :: recording
            character(kind=c_char), intent(in) :: name(*)
            type(*), intent(in) :: array(..)
            integer(c_int64_t), intent(in) :: shape(:), first(:)
            type(c_error), intent(inout) :: error
        end subroutine
        subroutine c_step(recording, step, error) bind(C, name="parity_fortran_step")
            import
            type(c_ptr), value :: recording
            integer(c_int64_t), value :: step
            type(c_error), intent(inout) :: error
        end subroutine
        subroutine c_finish(recording, error) bind(C, name="parity_fortran_finish")
            import
            type(c_ptr), value :: recording
            type(c_error), intent(inout) :: error
        end subroutine

        subroutine c_record(run, name, array, shape, first) bind(C, name="parity_fortran_record")
            import
            type(c_ptr), value :: run
            character(kind=c_char), intent(in) :: name(*)
            type(*), intent(in) :: array(..)
            integer(c_int64_t), intent(in) :: shape(:), first(:)
        end subroutine
        subroutine c_split(run, axis, n, bounds) bind(C, name="parity_fortran_split")
            import
            type(c_ptr), value :: run
            character(kind=c_char), intent(in) :: axis(*)
            integer(c_int64_t), value :: n
            integer(c_int64_t), intent(out) :: bounds(2)
        end subroutine
        integer(c_int) function c_axis_size(run, axis) bind(C, name="parity_axis_size")
            import
            type(c_ptr), value :: run
            character(kind=c_char), intent(in) :: axis(*)
        end function
        integer(c_int) function c_axis_index(run, axis) bind(C, name="parity_axis_index")
            import
            type(c_ptr), value :: run
            character(kind=c_char), intent(in) :: axis(*)
        end function

        pure subroutine c_reduce(total, x, y) bind(C, name="parity_fortran_reduce")
            type(*), intent(inout) :: total
            type(*), intent(in) :: x(..)
            type(*), intent(in), optional :: y(..)
        end subroutine
        pure subroutine c_norm2(total, x) bind(C, name="parity_fortran_norm2")
            type(*), intent(inout) :: total
            type(*), intent(in) :: x(..)
        end subroutine
    end interface

contains

    ! `policy` and `policy_file` are as in numparity/compare.h, and `name` is the array's.
    type(parity_result) function parity_compare(baseline, candidate, policy, policy_file, name) &
        result(verdict)
        type(*), intent(in) :: baseline(..), candidate(..)
        character(*), intent(in), optional :: policy, policy_file, name
        type(c_error) :: error
        type(c_ptr) :: result

        result = c_compare(baseline, candidate, to_c(policy), to_c(policy_file), to_c(name), error)
        verdict%status = c_status(result)
        if (c_associated(result)) then
            call from_c(c_text(result), verdict%text)
        else
            call message_of(error, verdict%text)
        end if
        call from_c(c_kind(result), verdict%kind)
        call c_destroy(result)
    end function

    ! Ranks count from 0, as in MPI. Without `whole`, a digest stands in for each large array.
    subroutine recording_open(self, folder, rank, ranks, whole)
        class(parity_recording), intent(out) :: self
        character(*), intent(in) :: folder
        integer, intent(in), optional :: rank, ranks
        logical, intent(in), optional :: whole
        logical(c_bool) :: keeps_elements

        keeps_elements = .false.
        if (present(whole)) keeps_elements = whole
        self%handle = c_open(to_c(folder), or_zero(rank), or_zero(ranks), keeps_elements, self%error)
    end subroutine

    ! `array` is the part of an array of `shape` that starts at the indices `first`.
    subroutine recording_add(self, name, array, shape, first)
        class(parity_recording), intent(inout) :: self
        character(*), intent(in) :: name
        type(*), intent(in) :: array(..)
        integer, intent(in), optional :: shape(:), first(:)
        call c_add(self%handle, to_c(name), array, or_empty(shape), or_empty(first), self%error)
    end subroutine

    subroutine recording_step(self, step)
        class(parity_recording), intent(inout) :: self
        integer, intent(in) :: step
        call c_step(self%handle, int(step, c_int64_t), self%error)
    end subroutine

    ! `stat` is 0 if every call since `open` has succeeded. As in ALLOCATE, only an error changes
    ! `errmsg`, and the message is cut or padded to its length.
    subroutine recording_finish(self, stat, errmsg)
        class(parity_recording), intent(inout) :: self
        integer, intent(out) :: stat
        character(*), intent(inout), optional :: errmsg
        character(:), allocatable :: message

        call c_finish(self%handle, self%error)
        self%handle = c_null_ptr
        stat = self%error%status
        if (stat == 0 .or. .not. present(errmsg)) return
        call message_of(self%error, message)
        errmsg = message
    end subroutine

    ! For a suite's workload, which is a bind(C) subroutine of `type(c_ptr), value :: run`.
    subroutine parity_record(run, name, array, shape, first)
        type(c_ptr), intent(in) :: run
        character(*), intent(in) :: name
        type(*), intent(in) :: array(..)
        integer, intent(in), optional :: shape(:), first(:)
        call c_record(run, to_c(name), array, or_empty(shape), or_empty(first))
    end subroutine

    ! This rank's share of 1:n is first:last.
    subroutine parity_split(run, axis, n, first, last)
        type(c_ptr), intent(in) :: run
        character(*), intent(in) :: axis
        integer, intent(in) :: n
        integer, intent(out) :: first, last
        integer(c_int64_t) :: bounds(2)
        call c_split(run, to_c(axis), int(n, c_int64_t), bounds)
        first = int(bounds(1))
        last = int(bounds(2))
    end subroutine

    integer function parity_axis_size(run, axis)
        type(c_ptr), intent(in) :: run
        character(*), intent(in) :: axis
        parity_axis_size = c_axis_size(run, to_c(axis))
    end function

    ! From 0, as a rank is.
    integer function parity_axis_index(run, axis)
        type(c_ptr), intent(in) :: run
        character(*), intent(in) :: axis
        parity_axis_index = c_axis_index(run, to_c(axis))
    end function

    pure real(c_float) function sum_f32(x) result(total)
        real(c_float), intent(in) :: x(..)
        call c_reduce(total, x)
    end function

    pure real(c_double) function sum_f64(x) result(total)
        real(c_double), intent(in) :: x(..)
        call c_reduce(total, x)
    end function

    pure real(c_float) function dot_f32(x, y) result(total)
        real(c_float), intent(in) :: x(..), y(..)
        call c_reduce(total, x, y)
    end function

    pure real(c_double) function dot_f64(x, y) result(total)
        real(c_double), intent(in) :: x(..), y(..)
        call c_reduce(total, x, y)
    end function

    pure real(c_float) function norm2_f32(x) result(total)
        real(c_float), intent(in) :: x(..)
        call c_norm2(total, x)
    end function

    pure real(c_double) function norm2_f64(x) result(total)
        real(c_double), intent(in) :: x(..)
        call c_norm2(total, x)
    end function

    pure function to_c(text) result(string)
        character(*), intent(in), optional :: text
        character(kind=c_char), allocatable :: string(:)
        string = [c_null_char]
        if (present(text)) string = transfer(trim(text)//c_null_char, string)
    end function

    subroutine from_c(string, text)
        type(c_ptr), intent(in) :: string
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)

        text = ""
        if (.not. c_associated(string)) return
        call c_f_pointer(string, letters, [c_length(string)])
        text = repeat(" ", size(letters))
        if (len(text) > 0) text = transfer(letters, text)
    end subroutine

    subroutine message_of(error, text)
        type(c_error), intent(in), target :: error
        character(:), allocatable, intent(out) :: text
        type(c_ptr) :: string ! as an argument, gfortran 12 would pass a length with it
        string = c_loc(error%message)
        call from_c(string, text)
    end subroutine

    pure integer(c_int) function or_zero(number)
        integer, intent(in), optional :: number
        or_zero = 0
        if (present(number)) or_zero = int(number, c_int)
    end function

    pure function or_empty(numbers) result(wide)
        integer, intent(in), optional :: numbers(:)
        integer(c_int64_t), allocatable :: wide(:)
        allocate (wide(0))
        if (present(numbers)) wide = int(numbers, c_int64_t)
    end function
end module
