/* What the two jobs that `bench` uses for a function share. */
#ifndef FUNCTION_MEASURING_H
#define FUNCTION_MEASURING_H

#include "function_call.h"
#include "job.h"
#include "report.h"
#include "stack_use.h"

const char job_result_start[] = "result " VARIANT_FIELDS;

FUNCTION_RETURNS paint_in_its_place(FUNCTION_PARAMETERS) __asm__("stack_paint");

/* Paints from the very stack pointer that function_run gives to the function. */
static void paint_stack(void *argument)
{
    const function_call *work = argument;
    FUNCTION_INVOKE(paint_in_its_place);
}

void job_report(const request *call)
{
    function_call bound, *work = &bound;
    function_bind(work, call->message);
    report_number("message_bytes", FUNCTION_MESSAGE_BYTES);
#ifdef FUNCTION_AD
    report_number("ad_bytes", ARGUMENT_BYTES(FUNCTION_AD));
#endif
}

#endif
