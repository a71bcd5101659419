/* libantloci: the one header to include. antloci/base.h states the rules that all parts share. */
#ifndef ANTLOCI_H
#define ANTLOCI_H

#include "antloci/association.h"
#include "antloci/base.h"
#include "antloci/colony.h"
#include "antloci/epistasis.h"
#include "antloci/evolution.h"
#include "antloci/pareto.h"
#include "antloci/pedigree.h"
#include "antloci/qtl.h"

#endif
