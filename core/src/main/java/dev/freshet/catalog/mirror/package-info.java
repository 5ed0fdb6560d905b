/** What is stored of a database that follows one on another server. */
@NullMarked
package dev.freshet.catalog.mirror;

import org.jspecify.annotations.NullMarked;
