#!/bin/sh
echo '{"answer": "first"}'
