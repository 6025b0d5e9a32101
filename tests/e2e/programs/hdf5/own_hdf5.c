/* A program that uses HDF5 itself. Usage: e2e_own_hdf5 GOOD_FILE DAMAGED_FILE... */
#include <hdf5.h>
#include <numparity/compare.h>
#include <stdio.h>

#define CHECK(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))

static herr_t count_error(hid_t stack, void *count)
{
    (void)stack;
    ++*(int *)count;
    return 0;
}

int main(int argc, char **argv)
{
    int errors = 0, wrong = 0;
    H5Eset_auto2(H5E_DEFAULT, count_error, &errors);
    hid_t own = H5Fopen(argv[1], H5F_ACC_RDWR, H5P_DEFAULT);
    wrong += CHECK(H5Gopen2(own, "absent", H5P_DEFAULT) < 0 && errors == 1);
    ssize_t pending = H5Eget_num(H5E_DEFAULT);
    for (int i = 1; i < argc; i++) {
        parity_set *set = parity_set_open(argv[i], NULL, NULL);
        wrong += CHECK((set != NULL) == (i == 1));
        parity_set_destroy(set);
    }
    wrong += CHECK(pending > 0 && H5Eget_num(H5E_DEFAULT) == pending && errors == 1);
    wrong += CHECK(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 1);
    wrong += CHECK(H5Gopen2(own, "absent", H5P_DEFAULT) < 0 && errors == 2);

    hid_t dataset = H5Dopen2(own, "x", H5P_DEFAULT);
    parity_set *set = parity_set_open(argv[1], NULL, NULL);
    parity_result *result = parity_compare(set, set, NULL, NULL);
    wrong += CHECK(parity_result_exit_status(result) == 0);
    parity_result_destroy(result);
    parity_set_destroy(set);
    wrong += CHECK(H5Dclose(dataset) >= 0 && H5Fclose(own) >= 0);
    return wrong != 0;
}
