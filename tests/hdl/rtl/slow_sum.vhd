-- A clocked unit with no n, for testing the unit bench: dataa + datab after three edges.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity slow_sum is
  port (
    clk, clk_en, reset, start : in  std_logic;
    dataa, datab              : in  std_logic_vector(31 downto 0);
    result                    : out std_logic_vector(31 downto 0);
    done                      : out std_logic
  );
end entity slow_sum;

architecture rtl of slow_sum is
  signal stage : std_logic_vector(2 downto 0);
begin
  done   <= stage(2);
  result <= std_logic_vector(unsigned(dataa) + unsigned(datab));

  advance : process (clk)
  begin
    if rising_edge(clk) then
      if reset = '1' then
        stage <= "000";
      elsif clk_en = '1' then
        stage <= stage(1 downto 0) & start;
      end if;
    end if;
  end process advance;
end architecture rtl;
