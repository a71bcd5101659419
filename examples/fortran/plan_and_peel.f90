! Chooses animals to genotype, and infers the rest of the herd from them.
!
!     gfortran plan_and_peel.f90 $(pkg-config --libs antloci) -o plan_and_peel
!     ./plan_and_peel < herd.txt
!
! See ../README.md for the input and the output.
module antloci
    use, intrinsic :: iso_c_binding
    implicit none

    type, bind(c) :: antloci_pedigree
        integer(c_int32_t) :: n_animals
        type(c_ptr) :: sire, dam, sex = c_null_ptr
    end type

    type, bind(c) :: antloci_plan_request
        real(c_double) :: budget
        type(c_ptr) :: costs = c_null_ptr, candidates = c_null_ptr, genotyped = c_null_ptr
        type(c_ptr) :: targets = c_null_ptr, inbreeding = c_null_ptr
    end type

    type, bind(c) :: antloci_plan
        type(c_ptr) :: animals, gains = c_null_ptr
        integer(c_int32_t) :: capacity, length = 0
        real(c_double) :: baseline = 0
    end type

    type, bind(c) :: antloci_calls
        integer(c_int32_t) :: n_samples, n_loci
        type(c_ptr) :: animals, calls
        integer(c_int32_t) :: x_linked = 0
    end type

    type, bind(c) :: antloci_peel_result
        type(c_ptr) :: probabilities, frequency = c_null_ptr
        type(c_ptr) :: iterations = c_null_ptr, converged = c_null_ptr
        integer(c_int32_t) :: all_converged = 0
    end type

    interface
        integer(c_int) function antloci_plan_variance(context, pedigree, request, plan) bind(c)
            import
            type(c_ptr), value :: context
            type(antloci_pedigree), intent(in) :: pedigree
            type(antloci_plan_request), intent(in) :: request
            type(antloci_plan), intent(inout) :: plan
        end function

        integer(c_int) function antloci_peel(context, pedigree, calls, options, peeled) bind(c)
            import
            type(c_ptr), value :: context, options
            type(antloci_pedigree), intent(in) :: pedigree
            type(antloci_calls), intent(in) :: calls
            type(antloci_peel_result), intent(inout) :: peeled
        end function
    end interface
end module

program plan_and_peel
    use antloci
    implicit none
    integer(c_int32_t) :: animals, loci, budget, animal
    integer(c_int32_t), allocatable, target :: sire(:), dam(:), chosen(:)
    ! C's rows are Fortran's columns, so the loci come first.
    integer(c_int8_t), allocatable, target :: truth(:, :), typed(:, :)
    real(c_float), allocatable, target :: probabilities(:, :, :)
    type(antloci_pedigree) :: pedigree
    type(antloci_plan) :: plan
    type(antloci_peel_result) :: peeled

    read (*, *) animals, loci, budget
    allocate (sire(animals), dam(animals), chosen(budget), truth(loci, animals))
    allocate (probabilities(0:2, loci, animals))
    read (*, *) (sire(animal), dam(animal), truth(:, animal), animal=1, animals)
    sire = sire - 1
    dam = dam - 1

    pedigree = antloci_pedigree(animals, c_loc(sire), c_loc(dam))
    plan = antloci_plan(c_loc(chosen), capacity=budget)
    if (antloci_plan_variance(c_null_ptr, pedigree, antloci_plan_request(budget), plan) /= 0) &
        error stop "planning failed"
    write (*, "(*(i0, :, 1x))") chosen(:plan%length) + 1

    ! The laboratory's part: only the chosen animals' genotypes become known.
    typed = truth(:, chosen(:plan%length) + 1)
    peeled = antloci_peel_result(c_loc(probabilities))
    if (antloci_peel(c_null_ptr, pedigree, antloci_calls(plan%length, loci, c_loc(chosen), &
                                                         c_loc(typed)), c_null_ptr, peeled) /= 0) &
        error stop "peeling failed"
    if (peeled%all_converged == 0) error stop "peeling did not converge"
    do animal = 1, animals
        write (*, "(*(f8.6, :, 1x))") probabilities(1, :, animal) + 2*probabilities(2, :, animal)
    end do
end program
