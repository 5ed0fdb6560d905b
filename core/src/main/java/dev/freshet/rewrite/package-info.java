/** Matches parts of a query on tables to what managed views store. Pure: plans in, plans out. */
@NullMarked
package dev.freshet.rewrite;

import org.jspecify.annotations.NullMarked;
