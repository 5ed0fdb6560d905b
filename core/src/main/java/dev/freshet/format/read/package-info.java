/** What all readers share: matching columns, settling notations and staging rows for the engine. */
@NullMarked
package dev.freshet.format.read;

import org.jspecify.annotations.NullMarked;
