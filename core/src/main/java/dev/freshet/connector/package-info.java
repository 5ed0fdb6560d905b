/** The interfaces through which core uses tables that another system holds. */
@NullMarked
package dev.freshet.connector;

import org.jspecify.annotations.NullMarked;
