/** Finds the connectors that are installed, and keeps their libraries apart. */
@NullMarked
package dev.freshet.connector.loader;

import org.jspecify.annotations.NullMarked;
