/* A CFU-Playground project defines this, to compute in C what its CFU does. */
#ifndef SOFTWARE_CFU_H
#define SOFTWARE_CFU_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint32_t software_cfu(int funct3, int funct7, uint32_t rs1, uint32_t rs2);

#ifdef __cplusplus
}
#endif

#endif
