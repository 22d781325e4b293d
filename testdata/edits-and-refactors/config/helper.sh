#!/bin/sh
echo '{"answer": "second"}'
