/** The interfaces through which all calls into Iceberg's library go, so that each has the library's class loader set. */
@NullMarked
package dev.freshet.iceberg.client;

import org.jspecify.annotations.NullMarked;
