! Every name and keyword of the Fortran modules.
subroutine names(run, comm) bind(C)
    use, intrinsic :: iso_c_binding
    use numparity
    use numparity_mpi
    implicit none
    type(c_ptr), value :: run
    integer(c_int), value :: comm
    type(parity_result) :: verdict
    type(parity_recording) :: recording
    character(:), allocatable :: text
    character(256) :: message
    real(c_double) :: u(2, 3) = 1
    real(c_float) :: v(2) = 1
    integer :: first, last, stat

    verdict = parity_compare(baseline=u, candidate=u, policy="", policy_file="", name="u")
    if (verdict%status /= 0) text = verdict%text//verdict%kind
    call recording%open(folder="steps", rank=0, ranks=1, whole=.true.)
    call recording%add(name="u", array=u, shape=[2, 3], first=[1, 1])
    call recording%step(step=1)
    call recording%finish(stat=stat, errmsg=message)
    call recording%finish(stat)
    call parity_split(run=run, axis="dp", n=3, first=first, last=last)
    call parity_record(run=run, name="u", array=u, shape=[2, 3], first=[1, first])
    stat = parity_axis_size(run=run, axis="dp") + parity_axis_index(run=run, axis="dp")
    u = parity_sum(x=u) + parity_dot(x=u, y=u) + parity_norm2(x=u)
    v = parity_sum(v) + parity_dot(v, v) + parity_norm2(v)
    u = parity_mpi_sum(x=u, comm=comm) + parity_mpi_dot(x=u, y=u, comm=comm)
    v = parity_mpi_sum(v, comm) + parity_mpi_dot(v, v, comm)
    call parity_mpi_allreduce(x=u, comm=comm, stat=stat)
    call parity_mpi_allreduce(v, comm, stat)
end subroutine
