/** Copies the tables of a database on another server, and keeps them up with its log. */
@NullMarked
package dev.freshet.mirror;

import org.jspecify.annotations.NullMarked;
