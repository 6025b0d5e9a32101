#include "runner/api/machine.h"

#include "framework/device/device.h"

static bool describe_gpu(int gpu, struct hardware *hardware, parity_error *error)
{
    int selected;
    if (!device_selected(&selected, error))
        return false;
    if (selected == gpu)
        return device_probe(hardware, error);
    bool ok = device_select(gpu, error) && device_probe(hardware, error);
    return device_select(selected, ok ? error : NULL) && ok;
}

bool machine_describe(int gpu, struct hardware *hardware, parity_error *error)
{
    return hardware_probe(hardware, error) &&
           (gpu == DEVICE_HOST || describe_gpu(gpu, hardware, error));
}
