/* The job that `verify` uses for a function: untimed calls on many frames.
 * A simulator writes and reads the frames in RAM, which spares them the console. */
#include "function_call.h"
#include "hal.h"
#include "job.h"

enum { FRAMES, FRAME_BYTES }; /* the request's settings */

const char job_result_start[] = "result " VARIANT_FIELDS;

uint64_t job_answer(request *call)
{
    function_seed(call);
    uint8_t *frame = call->message;
    for (uint32_t left = call->settings[FRAMES]; left; left--) {
        function_call work;
        function_bind(&work, frame);
        function_prepare(&work);
        function_run(&work);
        frame += call->settings[FRAME_BYTES];
    }
    hal_flush_dcache();
    return 0;
}
