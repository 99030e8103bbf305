#include "cli/program.h"

int main(int argc, char** argv) { return irscope_main(argc, argv); }
