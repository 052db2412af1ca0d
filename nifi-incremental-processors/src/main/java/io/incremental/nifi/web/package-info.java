/** The endpoints of the pages behind the Advanced entry. */
@NullMarked
package io.incremental.nifi.web;

import org.jspecify.annotations.NullMarked;
