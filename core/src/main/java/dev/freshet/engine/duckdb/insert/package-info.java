/** How the rows of one INSERT are numbered, sorted and divided into runs. */
@NullMarked
package dev.freshet.engine.duckdb.insert;

import org.jspecify.annotations.NullMarked;
