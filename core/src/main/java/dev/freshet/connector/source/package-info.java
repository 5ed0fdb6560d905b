/** The interfaces through which core reads a database on another server, and follows its log. */
@NullMarked
package dev.freshet.connector.source;

import org.jspecify.annotations.NullMarked;
